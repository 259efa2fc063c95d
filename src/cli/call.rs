//! `call`: runs one tool from a shell. Each tool is a subcommand, whose flags and help come from its schema.

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, Subcommand, error::ErrorKind, value_parser};
use jiff::Timestamp;
use serde_json::Value;

use super::{Result, output::print, serve::instant, state::State, zone::LocalZone};
use crate::{
    json::{self, JsonObject},
    now::Now,
    store::{Memory, Store},
    tools::{Argument, Entry, Kind, TOOLS, Toolbox},
};

#[derive(Args)]
#[command(disable_help_subcommand = true, subcommand_value_name = "TOOL", subcommand_help_heading = "Tools")]
#[command(arg_required_else_help = false)]
pub struct Flags {
    // These two are global, so that they can follow the tool. Their ids differ from those of the server's flags, to which
    // clap would otherwise copy their values.
    /// The zone used where none is named [default: LOCAL_TIMEZONE, else the system's]
    #[arg(long = "local-timezone", value_name = "ZONE", allow_hyphen_values = true, global = true)]
    call_zone: Option<String>,
    /// Answer as if it were this RFC 3339 instant
    #[arg(long = "now", value_name = "INSTANT", value_parser = instant, global = true)]
    call_now: Option<Timestamp>,
    #[command(subcommand)]
    tool: ToolCall,
}

struct ToolCall {
    tool: &'static Entry,
    arguments: JsonObject,
}

pub fn run(Flags { call_zone, call_now, tool: ToolCall { tool, arguments } }: Flags, state: &State) -> Result {
    let (zones, local_zone) = LocalZone { local_timezone: call_zone }.load()?;
    // The other tools must work where there is no state folder.
    let timers: Box<dyn Store> =
        if tool.group == "timer" { Box::new(state.disk()?) } else { Box::new(Memory::default()) };
    let mut toolbox = Toolbox { zones, local_zone, frozen: call_now, timers, ..Toolbox::default() };
    let result = toolbox.call(tool.name, arguments, Now::read()).expect("every tool is offered")?;
    print(&(json::printable(&result.indented) + "\n"))
}

impl Subcommand for ToolCall {
    fn augment_subcommands(call: Command) -> Command {
        call.subcommands(TOOLS.iter().map(|tool| {
            Command::new(tool.name).about(tool.title).long_about(tool.description).args(tool.arguments.iter().map(flag))
        }))
    }

    fn augment_subcommands_for_update(call: Command) -> Command {
        ToolCall::augment_subcommands(call)
    }

    fn has_subcommand(name: &str) -> bool {
        crate::tools::exists(name)
    }
}

impl FromArgMatches for ToolCall {
    fn from_arg_matches(matches: &ArgMatches) -> Result<ToolCall, clap::Error> {
        let no_tool = || clap::Error::raw(ErrorKind::MissingSubcommand, "name the tool to call");
        let (name, matches) = matches.subcommand().ok_or_else(no_tool)?;
        let tool = TOOLS.iter().find(|tool| tool.name == name).ok_or_else(no_tool)?;
        let given = |argument: &Argument| Some((argument.name.into(), json::payload(&value(argument, matches)?)));
        Ok(ToolCall { tool, arguments: tool.arguments.iter().filter_map(given).collect() })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        ToolCall::from_arg_matches(matches).map(|call| *self = call)
    }
}

fn flag(argument: &Argument) -> Arg {
    // clap keeps names for as long as the program runs.
    let long: &'static str = argument.name.replace('_', "-").leak();
    // A value can start with a minus, as in `--add -90m`.
    let flag = Arg::new(argument.name)
        .long(long)
        .help_heading("Arguments")
        .required(argument.required)
        .allow_hyphen_values(true);
    match argument.kind {
        Kind::String { .. } => flag.help(argument.description).value_name("TEXT"),
        Kind::Integer { .. } => flag.help(argument.description).value_name("N").value_parser(value_parser!(i64)),
        Kind::Array { .. } => {
            flag.help(format!("{} Can be repeated.", argument.description)).value_name("TEXT").action(ArgAction::Append)
        }
    }
}

fn value(argument: &Argument, matches: &ArgMatches) -> Option<Value> {
    Some(match argument.kind {
        Kind::String { .. } => matches.get_one::<String>(argument.name)?.as_str().into(),
        Kind::Integer { .. } => (*matches.get_one::<i64>(argument.name)?).into(),
        Kind::Array { .. } => matches.get_many::<String>(argument.name)?.map(String::as_str).collect(),
    })
}
