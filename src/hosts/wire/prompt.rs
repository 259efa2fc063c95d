//! Separates what the user typed from what a host adds to a prompt.

/// The text without its `<tag …>…</tag>` blocks.
pub fn without_blocks(text: &str, tag: &str) -> String {
    let (open, close) = (format!("<{tag}"), format!("</{tag}"));
    without(text, &open, |rest| Some(rest.split_once(&close)?.1.split_once('>')?.1))
}

/// The text without the `<tag …>` and `</tag>` marks, but with what they enclose.
pub fn without_tags(text: &str, tag: &str) -> String {
    let without_opening = without(text, &format!("<{tag}"), |rest| Some(rest.split_once('>')?.1));
    without(&without_opening, &format!("</{tag}"), |rest| Some(rest.split_once('>')?.1))
}

/// The text without the `[Image #1]` marks that stand for attached pictures.
pub fn without_images(text: &str) -> String {
    without(text, "[Image #", |rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(']'))
}

pub fn starts_with_any(text: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| text.trim_start().starts_with(start))
}

/// Cuts out each part that begins with `start`. `after` finds the text that follows such a part.
fn without<'a>(mut text: &'a str, start: &str, after: impl Fn(&'a str) -> Option<&'a str>) -> String {
    let mut kept = String::new();
    while let Some((before, rest)) = text.split_once(start).and_then(|(before, rest)| Some((before, after(rest)?))) {
        kept += before;
        text = rest;
    }
    kept + text
}
