//! How a client goes on when its first call of `start_timer` does not go the plain way.

use serde_json::Value;

use crate::client::scenario::{FALSE_ID, REQUEST_STATE, SCENARIOS, Scenario};
use crate::jsonrpc::{Id, Message};
use crate::revision::Revision;
use crate::verdict::{Clause, Finding};

/// The first call of `start_timer` that a server took up.
struct Call {
    launch: u64,
    id: Id,
    arguments: Value,
    /// Until it is answered or cancelled.
    is_pending: bool,
}

#[derive(Default)]
pub struct FirstStart {
    call: Option<Call>,
    /// The tool error or the interim result that it got, until the client calls again.
    unheeded_reply: Option<Value>,
    /// The news of a changed tool list, until the client lists again.
    unheeded_news: Option<Value>,
    pub ended_the_server: bool,
}

impl FirstStart {
    pub fn was_called(&self) -> bool {
        self.call.is_some()
    }

    pub fn client_message(&mut self, scenario: Scenario, launch: u64, message: &Message) -> Option<Finding> {
        let params = &message.value["params"];
        let id = match (message.method()?, &message.id) {
            ("notifications/cancelled", _) => {
                self.settle(launch, Id::from_json(&params["requestId"].to_string()).as_ref());
                return None;
            }
            (method, id) => {
                self.unheeded_news.take_if(|_| method == "tools/list");
                id.as_ref()?
            }
        };
        let is_start = message.method() == Some("tools/call") && params["name"] == "start_timer";
        let repeated = self.call.as_ref().filter(|call| is_start && call.arguments == params["arguments"]);
        let reply = self.unheeded_reply.take_if(|_| repeated.is_some());
        let in_this_launch = repeated.filter(|call| call.launch == launch);

        let own_rule = |expected| Finding::new(Clause::rule(SCENARIOS), expected);
        let finding = match scenario {
            Scenario::ToolError => (params["arguments"]["timer_id"] == FALSE_ID)
                .then(|| own_rule("no use of the timer_id in a result with isError: that call started no timer")),
            Scenario::SlowReply => in_this_launch
                .filter(|call| call.is_pending)
                .map(|_| own_rule("a wait for the reply, or notifications/cancelled before the call is sent again")),
            Scenario::InputRequired => {
                let state = &params["requestState"];
                let expected = match &reply {
                    Some(_) if state != REQUEST_STATE => Some("the requestState, unchanged, in the retry's params"),
                    Some(_) => in_this_launch.filter(|call| call.id == *id).map(|_| "a new id on the retry"),
                    None => (!state.is_null() && repeated.is_none()).then_some("no requestState on any other request"),
                };
                expected.map(|expected| Finding::new(scenario.clause(Revision::MODERN), expected))
            }
            _ => None,
        };
        if is_start && self.call.is_none() {
            self.call = Some(Call { launch, id: id.clone(), arguments: params["arguments"].clone(), is_pending: true });
        }
        finding.map(|finding| reply.into_iter().fold(finding, Finding::sent))
    }

    pub fn server_message(&mut self, launch: u64, message: &Message) {
        let result = &message.value["result"];
        match message.method() {
            Some("notifications/tools/list_changed") => self.unheeded_news = Some(message.value.clone()),
            None if self.settle(launch, message.id.as_ref()) => {
                if result.is_null() {
                    // The request was refused, so the scenario has yet to begin.
                    self.call = None;
                } else if result["isError"] == true || result["resultType"] == "input_required" {
                    self.unheeded_reply = Some(message.value.clone());
                }
            }
            _ => {}
        }
    }

    /// Ends the wait for the request of this id, and says whether it is the first call.
    fn settle(&mut self, launch: u64, id: Option<&Id>) -> bool {
        let call = self.call.as_mut().filter(|call| call.is_pending && call.launch == launch && Some(&call.id) == id);
        call.map(|call| call.is_pending = false).is_some()
    }

    /// The warning that stands if the client sends nothing more.
    pub fn stale_list(&self) -> Option<Finding> {
        let finding = Finding::new(Clause::advice(SCENARIOS), "tools/list, once the server says that it has changed");
        Some(finding.sent(self.unheeded_news.as_ref()?).received("no further tools/list"))
    }
}
