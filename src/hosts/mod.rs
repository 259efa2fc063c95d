//! The programs that launch the server. Each has one file, which says where its settings are and how it talks to hooks.

pub mod adapter;
pub mod command;
pub mod folders;
mod generic;
mod payload;
mod plugins;
mod request;
pub mod settings;
mod wire;

mod claude_code;
mod claude_desktop;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod opencode;
mod pi;
mod qwen;
mod vscode;
mod zed;
mod zencoder;

pub use request::Request;

use self::{
    adapter::Adapter,
    settings::{Files, Hooks, Server},
};

pub static HOSTS: &[Host] = &[
    claude_code::HOST,
    codex::HOST,
    gemini::HOST,
    copilot::HOST,
    qwen::HOST,
    pi::HOST,
    claude_desktop::HOST,
    cursor::HOST,
    vscode::HOST,
    zed::HOST,
    zencoder::HOST,
    opencode::HOST,
];

pub struct Host {
    /// As the command line spells it.
    pub name: &'static str,
    pub server: Server,
    pub files: fn() -> Files,
    pub hooks: Option<Hooks>,
}

impl Host {
    pub fn named(name: &str) -> Option<&'static Host> {
        HOSTS.iter().find(|host| host.name == name)
    }

    pub fn adapter(&self) -> Option<&'static Adapter> {
        Some(self.hooks.as_ref()?.adapter)
    }
}
