//! A fixed offset from UTC as text, such as `+05:30`.

use jiff::tz::Offset;

/// Reads `+HH:MM` or `+HH:MM:SS`, and nothing looser. This is the form that a zone argument takes.
pub fn parse(text: &str) -> Option<Offset> {
    let (sign, digits) =
        text.strip_prefix('+').map(|rest| (1, rest)).or(text.strip_prefix('-').map(|rest| (-1, rest)))?;
    let number = |digits: &str, limit: i32| {
        let is_two_digits = digits.len() == 2 && digits.bytes().all(|byte| byte.is_ascii_digit());
        digits.parse::<i32>().ok().filter(|&number| is_two_digits && number < limit)
    };
    let (hours, rest) = digits.split_once(':')?;
    let (minutes, seconds) = rest.split_once(':').unwrap_or((rest, "00"));
    Offset::from_seconds(sign * (number(hours, 24)? * 3600 + number(minutes, 60)? * 60 + number(seconds, 60)?)).ok()
}

/// Writes what [`parse`] reads. jiff's own forms round an offset to minutes, or drop its minutes when they are zero.
pub fn format(offset: Offset) -> String {
    let (sign, seconds) = (if offset.is_negative() { '-' } else { '+' }, offset.seconds().abs());
    match (seconds / 3600, seconds / 60 % 60, seconds % 60) {
        (hours, minutes, 0) => format!("{sign}{hours:02}:{minutes:02}"),
        (hours, minutes, seconds) => format!("{sign}{hours:02}:{minutes:02}:{seconds:02}"),
    }
}
