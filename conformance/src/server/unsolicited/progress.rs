//! Checks progress notifications against the tokens that the harness gave.

use std::collections::HashMap;

use serde_json::Value;

use crate::jsonrpc::Id;

/// The token of each unanswered request that has one, by the request's id.
#[derive(Default)]
pub struct ProgressTokens(HashMap<Id, Progress>);

struct Progress {
    token: Id,
    latest: Option<f64>,
}

impl ProgressTokens {
    pub fn open(&mut self, request: &Id, token: &Value) {
        self.0.extend(Id::from_value(token).map(|token| (request.clone(), Progress { token, latest: None })));
    }

    pub fn close(&mut self, request: &Id) {
        self.0.remove(request);
    }

    /// The error is what was expected.
    pub fn check(&mut self, params: &Value) -> Result<(), String> {
        let Some(any) = self.0.values().next() else {
            return Err("no progress, since no unanswered request has a progressToken".into());
        };
        let wrong_token = format!("the progressToken that the request gave, {}", any.token);
        let token = Id::from_value(&params["progressToken"]);
        let progress = self.0.values_mut().find(|open| Some(&open.token) == token.as_ref()).ok_or(wrong_token)?;
        let value = params["progress"].as_f64().ok_or("a progress that is a number")?;
        match progress.latest.replace(value) {
            Some(latest) if value <= latest => Err(format!("a progress above the one before, which was {latest}")),
            _ => Ok(()),
        }
    }
}
