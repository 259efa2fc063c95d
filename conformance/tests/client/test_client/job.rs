//! The test client's steps of the job, once it is connected.

use std::io::Write;
use std::{env, mem};

use serde_json::{Value, json};

use super::{Session, form_answer, hang, has};

impl Session {
    pub fn list(&mut self) {
        let mut params = json!({});
        loop {
            let page = self.ask("tools/list", params)["result"].take();
            let known = ["tools", "nextCursor", "_meta", "resultType", "ttlMs", "cacheScope"];
            assert!(
                !has("refuses-unknown-fields") || page.as_object().unwrap().keys().all(|key| known.contains(&&**key))
            );
            self.tools.extend(page["tools"].as_array().into_iter().flatten().map(|tool| tool["name"].clone()));
            match page["nextCursor"].as_str() {
                Some("") if has("stops-at-an-empty-cursor") => return,
                Some(cursor) if has("trims-cursors") => params = json!({"cursor": cursor.trim()}),
                Some(cursor) if !has("reads-one-page") => params = json!({"cursor": cursor}),
                _ => return,
            }
        }
    }

    /// Sends a call and gives up on it at once, as a client with a short timeout would.
    fn abandon(&mut self, params: &Value) {
        let line = self.request_line("tools/call", params.clone());
        self.write(line);
        if has("cancels-and-asks-again") {
            self.send(json!({"method": "notifications/cancelled", "params": {"requestId": self.last_id}}));
        }
    }

    /// Calls a tool, and does whatever it takes to get its result.
    fn result_of(&mut self, mut params: Value) -> Value {
        if has("launches-for-each-call") {
            self.reconnect();
        }
        let result = self.ask("tools/call", params.clone())["result"].take();
        if result.is_null() {
            assert!(!has("gives-up-with-the-server"));
            if has("waits-for-a-dead-server") {
                hang();
            }
            self.reconnect();
        } else if let Some(state) = result["requestState"].as_str() {
            assert!(!has("knows-no-interim-result"));
            if !has("drops-the-state") {
                params["requestState"] = json!(if has("trims-the-state") { state.trim() } else { state });
            }
            self.last_id -= u64::from(has("retries-under-the-same-id"));
        } else if let Some(forms) = result["inputRequests"].as_object() {
            let key = |key: &String| if has("renames-the-answer") { "answer".to_owned() } else { key.clone() };
            params["inputResponses"] = forms.keys().map(|form| (key(form), form_answer())).collect();
            if has("makes-up-a-state") {
                params["requestState"] = json!("");
            }
        } else if result["isError"] != true || has("ignores-is-error") {
            return result;
        }
        assert!(!has("gives-up-on-a-tool-error"));
        self.ask("tools/call", params)["result"].take()
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        assert!(!has("calls-only-its-first-list") || self.tools.contains(&json!(tool)));
        let mut params = json!({"name": tool, "arguments": arguments});
        if tool == "check_timer" && has("sends-the-answer-again") {
            params["inputResponses"] = json!({"who": form_answer()});
        } else if tool == "check_timer" && has("puts-the-answer-in-arguments") {
            params["arguments"]["_answer"] = form_answer();
        }
        if tool == "start_timer" && (has("cancels-and-asks-again") || has("asks-again")) {
            self.abandon(&params);
        }
        let mut result = self.result_of(params);
        let is_late = has("lists-again-too-late") && tool == "start_timer";
        let never_lists = has("keeps-its-first-list") || has("calls-only-its-first-list");
        if !is_late && mem::take(&mut self.list_is_stale) && !never_lists {
            self.list();
        }
        if has("needs-structured-content") {
            return result["structuredContent"].take();
        }
        serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap()
    }

    pub fn misbehave(&mut self) {
        let fault = env::var("FAULT").unwrap_or_default();
        if let Some(text) = fault.strip_prefix("writes:") {
            self.write(format!("{text}\n"));
        } else if let Some(method) = fault.strip_prefix("asks:") {
            self.ask(method, json!({"level": "error"}));
        } else if has("writes-latin-1") {
            self.write(b"{\"jsonrpc\":\"2.0\",\"method\":\"notifications/\xe9\"}\n");
        } else if has("overlaps-ids") {
            let line = self.request_line("prompts/list", json!({}));
            self.write(line.repeat(2));
            self.reply();
            self.reply();
        } else if has("leaves-as-it-is-pinged") {
            self.send(json!({"id": "last", "method": "ping"}));
            self.read();
        } else if has("floods") {
            while self.input.write_all(&[b'x'; 1 << 16]).is_ok() {}
        }
    }
}
