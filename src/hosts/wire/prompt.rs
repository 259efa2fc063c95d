//! Separates what the user typed from what a host adds to a prompt.

/// The text after any `<tag>…</tag>` blocks at its start.
pub fn after_blocks<'a>(mut text: &'a str, tag: &str) -> &'a str {
    let (open, close) = (format!("<{tag}>"), format!("</{tag}>"));
    while let Some((_, rest)) = text.trim_start().strip_prefix(&open).and_then(|rest| rest.split_once(&close)) {
        text = rest;
    }
    text
}

pub fn starts_with_any(text: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| text.trim_start().starts_with(start))
}
