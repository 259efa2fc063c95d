//! Reads a command line as a shell would, far enough to tell what it runs.

use std::mem;

use crate::platform;

/// The words of each simple command in a line, without their quotes. Variables and `~` stay as they are written.
/// Anything beyond one plain command, even a comment, gives more than one list.
pub fn commands(line: &str) -> Vec<Vec<String>> {
    let call = line.trim().strip_prefix('&');
    let is_powershell = call.is_some() || platform::QUOTES_FOR_POWERSHELL;
    let is_single_quote = |c| c == '\'' || (is_powershell && matches!(c, '\u{2018}'..='\u{201b}'));
    let mut chars = call.unwrap_or(line).trim().chars().peekable();
    let (mut commands, mut words, mut word, mut quote) = (vec![], vec![], None::<String>, None);
    while let Some(c) = chars.next() {
        let next = chars.peek().copied();
        let is_escape = match quote {
            Some('\'') => is_powershell && is_single_quote(c) && next.is_some_and(is_single_quote),
            Some(_) => !is_powershell && c == '\\' && matches!(next, Some('$' | '`' | '"' | '\\' | '\n')),
            None => !is_powershell && c == '\\',
        };
        match (quote, c) {
            _ if is_escape && next == Some('\n') => _ = chars.next(),
            _ if is_escape => word.get_or_insert_default().extend(chars.next()),
            (Some('\''), _) if is_single_quote(c) => quote = None,
            (Some('"'), '"') => quote = None,
            (None, _) if c == '"' || is_single_quote(c) => {
                quote = Some(if c == '"' { '"' } else { '\'' });
                word.get_or_insert_default();
            }
            (None, ' ' | '\t') => words.extend(word.take()),
            (None, _) if ";&|<>()`\n".contains(c) || (c == '#' && word.is_none()) => {
                words.extend(word.take());
                commands.push(mem::take(&mut words));
                while c == '#' && chars.next_if(|next| *next != '\n').is_some() {}
            }
            _ => word.get_or_insert_default().push(c),
        }
    }
    words.extend(word);
    commands.push(words);
    commands
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_that_this_program_quoted_reads_back() {
        let words = ["/a b/it's", r#""$PATH" ${PATH} \ é ’"#, "a;b|c #d", "~/x"];
        assert_eq!(commands(&platform::command_line(&words)), [words]);
    }

    #[test]
    fn powershell_doubles_a_quote_and_keeps_a_backslash() {
        assert_eq!(commands(r"& 'C:\it''s\t.exe' 'hook' D:\x"), [[r"C:\it's\t.exe", "hook", r"D:\x"]]);
    }

    #[test]
    fn more_than_one_plain_command_is_told_apart() {
        for line in ["a hook && b", "a hook | b", "a hook >log", "a hook # mine", "(a hook)", "a hook\nb"] {
            let commands = commands(line);
            assert!(commands.len() > 1 && commands.contains(&vec!["a".into(), "hook".into()]), "{commands:?}");
        }
    }

    #[test]
    fn variables_stay_as_they_are_written() {
        assert_eq!(commands(r#"$PATH "${PATH}/a b" ~/x ${"#), [["$PATH", "${PATH}/a b", "~/x", "${"]]);
    }

    #[test]
    fn a_continued_line_is_one_command() {
        assert!(platform::QUOTES_FOR_POWERSHELL || commands("a \\\n  b\\\nc") == [["a", "bc"]]);
    }
}
