//! All that differs between MCP's eras and revisions. This file decides which era serves a request.

mod legacy;
mod modern;
mod shared;

use crate::{
    json::{JsonObject, Payload, ToolOutput},
    mcp::jsonrpc,
    schema::{
        self,
        common::{RpcError, Tool},
    },
};

/// The eras that a server speaks.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Protocol {
    Both,
    Legacy,
    Modern,
}

/// What the eras carry to a client.
pub trait Service {
    fn instructions(&self) -> String;
    fn tools(&self) -> Vec<Tool>;
    /// A tool's result, or why it failed. `None` if there is no such tool.
    fn call(&mut self, name: &str, arguments: JsonObject) -> Option<Result<ToolOutput, String>>;
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unopened,
    /// Modern, but only `server/discover` was served: a host whose probe timed out may still fall back.
    Probed,
    Modern,
    Legacy(schema::legacy::Revision),
}

pub struct Connection {
    protocol: Protocol,
    state: State,
}

impl Connection {
    pub fn new(protocol: Protocol) -> Connection {
        // A modern-only server has nothing to pick.
        Connection { protocol, state: if protocol == Protocol::Modern { State::Modern } else { State::Unopened } }
    }

    pub fn takes_batches(&self) -> bool {
        matches!(self.state, State::Legacy(revision) if legacy::has_batches(revision))
    }

    /// The state changes only when a request is served: a refused one picks no era.
    pub fn serve(
        &mut self,
        method: &str,
        mut params: JsonObject,
        service: &mut impl Service,
    ) -> Result<Payload, RpcError> {
        let meta = jsonrpc::object(params.remove("_meta").as_deref(), "_meta")?;
        let modern_meta = meta.filter(|meta| self.protocol != Protocol::Legacy && modern::claims(meta));

        match (method, self.state, modern_meta) {
            ("initialize", State::Legacy(_), _) => Err(RpcError::invalid_request("initialize was already served")),
            ("initialize", State::Modern, _) => Err(modern::refuse_handshake(&params)),
            ("initialize", State::Unopened | State::Probed, _) => {
                let (revision, result) = legacy::initialize(&params, service)?;
                self.state = State::Legacy(revision);
                Ok(result)
            }

            ("ping", State::Unopened | State::Legacy(_), None) => Ok(legacy::pong()),
            ("ping", ..) => Err(RpcError::method_not_found(method)),
            ("server/discover", ..) if self.protocol == Protocol::Legacy => Err(RpcError::method_not_found(method)),

            (_, State::Legacy(revision), None) => legacy::serve(revision, method, &params, service),
            (_, State::Legacy(_), Some(_)) => {
                Err(RpcError::invalid_request("this connection opened with initialize, and takes no modern request"))
            }
            (_, _, None) => Err(RpcError::invalid_params(match (self.protocol, self.state) {
                (Protocol::Legacy, _) => "Send initialize first".to_owned(),
                (_, State::Modern) => format!("Missing {} in _meta", modern::VERSION_KEY),
                _ => format!("Send initialize first, or {} in _meta", modern::VERSION_KEY),
            })),
            (_, state, Some(meta)) => {
                let result = modern::serve(method, &params, &meta, service)?;
                let only_probed = method == "server/discover" && state != State::Modern;
                self.state = if only_probed { State::Probed } else { State::Modern };
                Ok(result)
            }
        }
    }
}
