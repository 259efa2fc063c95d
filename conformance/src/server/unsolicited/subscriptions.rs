//! Checks a modern server's change notifications against the subscriptions that the harness opened.

use std::collections::HashMap;

use serde_json::Value;

use crate::jsonrpc::{Id, Message};
use crate::meta::SUBSCRIPTION_ID;
use crate::revision::Revision;
use crate::verdict::{Clause, Finding};

pub const ACKNOWLEDGEMENT: &str = "notifications/subscriptions/acknowledged";

/// Each stays here after it is cancelled, since a notification may already be on its way.
#[derive(Default)]
pub struct Subscriptions {
    by_id: HashMap<Id, Subscription>,
    /// How many acknowledgements have come, right or wrong.
    pub acknowledgements: usize,
}

struct Subscription {
    filter: Value,
    is_acknowledged: bool,
}

impl Subscriptions {
    pub fn open(&mut self, id: &Id, filter: &Value) {
        self.by_id.insert(id.clone(), Subscription { filter: filter.clone(), is_acknowledged: false });
    }

    /// Passes a notification of any method that has nothing to do with subscriptions.
    pub fn check(&mut self, notification: &Message) -> Result<(), Finding> {
        let broken = |section: &str, expected: String| {
            Finding::new(Clause::must(Revision::MODERN, &format!("basic/patterns/subscriptions#{section}")), expected)
        };
        let (method, params) = (notification.method().unwrap_or_default(), notification.params());
        let needed_filter = match method {
            ACKNOWLEDGEMENT => None,
            "notifications/tools/list_changed" => Some("toolsListChanged"),
            "notifications/prompts/list_changed" => Some("promptsListChanged"),
            "notifications/resources/list_changed" => Some("resourcesListChanged"),
            "notifications/resources/updated" => Some("resourceSubscriptions"),
            _ => return Ok(()),
        };
        self.acknowledgements += usize::from(needed_filter.is_none());
        let unrequested = || broken("opening-a-stream", format!("no {method}, since no subscription asked for it"));
        if !self.by_id.values().any(|open| needed_filter.is_none_or(|name| is_on(&open.filter[name]))) {
            return Err(unrequested());
        }

        let id = Id::from_value(&params["_meta"][SUBSCRIPTION_ID]);
        let Some(subscription) = id.and_then(|id| self.by_id.get_mut(&id)) else {
            let expected = format!("the id of the subscriptions/listen request in _meta, as {SUBSCRIPTION_ID}");
            return Err(broken("receiving-notifications", expected));
        };
        match needed_filter {
            Some(name) if !is_on(&subscription.filter[name]) => Err(unrequested()),
            Some(_) if !subscription.is_acknowledged => {
                Err(broken("acknowledgment", format!("{ACKNOWLEDGEMENT} first")))
            }
            Some(_) => Ok(()),
            None => {
                subscription.is_acknowledged = true;
                let is_requested =
                    |(name, value): (&String, &Value)| !is_on(value) || is_on(&subscription.filter[name]);
                let is_subset = params["notifications"].as_object().is_some_and(|it| it.iter().all(is_requested));
                let expected = "notifications: an object with all or some of those that the request asked for";
                is_subset.then_some(()).ok_or_else(|| broken("acknowledgment", expected.into()))
            }
        }
    }
}

/// Whether a member of a filter asks for anything.
fn is_on(member: &Value) -> bool {
    member == true || member.as_array().is_some_and(|uris| !uris.is_empty())
}
