//! Other people's text, made safe to show.

const MAX_EXCERPT_CHARS: usize = 200;

/// Control codes, line separators, and the marks that reorder text.
pub fn steers_terminal(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text on one line, with everything that could steer a terminal written as an escape.
pub fn printable(text: &str) -> impl Iterator<Item = char> {
    text.chars().flat_map(|c| {
        let escape = steers_terminal(c).then(|| c.escape_default());
        let plain = escape.is_none().then_some(c);
        escape.into_iter().flatten().chain(plain)
    })
}

/// The start of a bad value, for an error message.
pub fn excerpt(text: &str) -> String {
    let mut chars: Vec<char> = printable(text).take(MAX_EXCERPT_CHARS + 1).collect();
    if chars.len() > MAX_EXCERPT_CHARS {
        chars.splice(MAX_EXCERPT_CHARS - 1.., ['…']);
    }
    chars.into_iter().collect()
}

/// A length of time for a reader, such as `1h 5m 20s`.
pub fn duration(seconds: u64) -> String {
    format!("{:#}", jiff::SignedDuration::from_secs(seconds.try_into().unwrap_or(i64::MAX)))
}

/// A number with its noun, such as `1 step` or `3 steps`.
pub fn count(number: usize, noun: &str) -> String {
    let ending = match number {
        1 => "",
        _ if noun.ends_with("ch") => "es",
        _ => "s",
    };
    format!("{number} {noun}{ending}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_excerpt_has_at_most_200_characters() {
        assert_eq!(excerpt(&"é".repeat(200)), "é".repeat(200));
        assert_eq!(excerpt(&"é".repeat(201)), "é".repeat(199) + "…");
    }

    #[test]
    fn control_codes_become_text() {
        assert_eq!(excerpt("a\x1b[2J\n\u{9b}\u{202e}日"), r"a\u{1b}[2J\n\u{9b}\u{202e}日");
    }
}
