//! Reads a command line as a shell would, far enough to tell what it runs.

use std::env;

use crate::platform;

/// The words of each command in a line. Anything beyond one plain command, even a comment, gives more than one list.
pub fn commands(line: &str) -> Vec<Vec<String>> {
    let call = line.trim().strip_prefix('&');
    let is_powershell = call.is_some() || platform::QUOTES_FOR_POWERSHELL;
    let is_single_quote = |c| c == '\'' || (is_powershell && matches!(c, '\u{2018}'..='\u{201b}'));
    let (mut rest, mut quote, mut word) = (call.unwrap_or(line).trim(), None, None::<String>);
    let (mut commands, mut words) = (vec![], vec![]);
    while let Some(c) = rest.chars().next() {
        if let Some((value, after)) = variable(rest).filter(|_| c == '$' && quote != Some('\'')) {
            word.get_or_insert_default().push_str(&value);
            rest = after;
            continue;
        }
        rest = &rest[c.len_utf8()..];
        let next = rest.chars().next();
        let is_escape = match quote {
            Some('\'') => is_powershell && is_single_quote(c) && next.is_some_and(is_single_quote),
            _ => !is_powershell && c == '\\' && (quote.is_none() || rest.starts_with(['$', '`', '"', '\\'])),
        };
        match (quote, c) {
            _ if is_escape => {
                word.get_or_insert_default().extend(next);
                rest = &rest[next.map_or(0, char::len_utf8)..];
            }
            (Some('\''), _) if is_single_quote(c) => quote = None,
            (Some('"'), '"') => quote = None,
            (None, _) if c == '"' || is_single_quote(c) => {
                quote = Some(if c == '"' { '"' } else { '\'' });
                word.get_or_insert_default();
            }
            (None, ' ' | '\t') => words.extend(word.take()),
            (None, _) if ";&|<>()`\n".contains(c) || (c == '#' && word.is_none()) => {
                words.extend(word.take());
                commands.push(std::mem::take(&mut words));
                rest = if c == '#' { &rest[rest.find('\n').unwrap_or(rest.len())..] } else { rest };
            }
            (None, '~') if word.is_none() && rest.starts_with(['/', '\\']) => {
                word = Some(env::home_dir().unwrap_or_else(|| "~".into()).to_string_lossy().into());
            }
            _ => word.get_or_insert_default().push(c),
        }
    }
    words.extend(word);
    commands.push(words);
    commands
}

/// A word with the variables replaced that a host would replace, as far as they are set here.
pub fn expand(mut rest: &str) -> String {
    let mut word = String::new();
    while let Some(c) = rest.chars().next() {
        let (text, after) = variable(rest).unwrap_or((c.into(), &rest[c.len_utf8()..]));
        word += &text;
        rest = after;
    }
    word
}

/// The value of a leading `$NAME`, `${NAME}`, `${NAME:-default}`, `${userHome}` or `{env:NAME}`, and what follows it.
fn variable(text: &str) -> Option<(String, &str)> {
    let (name, rest) = match text.strip_prefix("${").or_else(|| text.strip_prefix("{env:")) {
        Some(braced) => braced.split_once('}')?,
        None => {
            let bare = text.strip_prefix("$env:").or_else(|| text.strip_prefix('$'))?;
            bare.split_at(bare.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(bare.len()))
        }
    };
    let (name, default) = name.split_once(":-").map_or((name, None), |(name, default)| (name, Some(default)));
    let value = match name.trim_start_matches("env:") {
        "userHome" => env::home_dir()?.to_str().map(String::from),
        name => env::var(name).ok(),
    };
    Some((value.or_else(|| default.map(expand))?, rest))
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
    fn only_a_variable_that_has_a_value_is_replaced() {
        let path = env::var("PATH").unwrap();
        assert_eq!(expand("$PATH/${PATH}/${env:PATH}/{env:PATH}"), [&*path; 4].join("/"));
        assert_eq!(expand("${TIMEKEEPER_UNSET:-a}/${workspaceFolder}/$/${"), "a/${workspaceFolder}/$/${");
    }
}
