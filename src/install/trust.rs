//! Reads whether Codex trusts a hook. Only the user, in Codex, grants that.

use std::fs;

use serde_json::{Value, json};

use super::settings::{Hook, Settings};

impl Settings {
    /// Whether the host would run the hook as it is, and where it is.
    pub fn trusts(&self, hook: &Hook) -> bool {
        let Some(file) = &self.files.trust else { return true };
        let event = snake_case(&hook.event);
        let indices: Vec<&str> = hook.position.iter().step_by(2).map(String::as_str).collect();
        let place = format!(":{event}:{}", indices.join(":"));
        let is_its_file = |path: &str| fs::canonicalize(path).ok() == fs::canonicalize(&hook.file.path).ok();
        let states = self.document(file).get(&["hooks", "state"]).and_then(Value::as_object).into_iter().flatten();
        let mut states = states.filter(|(key, _)| key.strip_suffix(&place).is_some_and(is_its_file));
        states.any(|(_, state)| state["trusted_hash"] == fingerprint(&event, hook) && state["enabled"] != false)
    }
}

fn snake_case(name: &str) -> String {
    let gap =
        |(index, c): (usize, char)| (index > 0 && c.is_uppercase()).then_some('_').into_iter().chain(c.to_lowercase());
    name.chars().enumerate().flat_map(gap).collect()
}

/// Codex hashes the hook, with its defaults filled in, as compact JSON with sorted keys.
fn fingerprint(event: &str, hook: &Hook) -> String {
    let mut handler = json!({"async": false, "timeout": 600});
    for key in ["type", "command", "async", "timeout", "statusMessage"] {
        if let Some(value) = hook.value.get(key) {
            handler[key] = value.clone();
        }
    }
    let mut identity = json!({"event_name": event, "hooks": [handler]});
    if let Some(matcher) = hook.matcher.as_ref().filter(|_| !["user_prompt_submit", "stop"].contains(&event)) {
        identity["matcher"] = json!(matcher);
    }
    identity.sort_all_objects();
    let digest = hmac_sha256::Hash::hash(identity.to_string().as_bytes());
    format!("sha256:{}", digest.map(|byte| format!("{byte:02x}")).concat())
}
