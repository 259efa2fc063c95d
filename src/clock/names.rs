//! The English names of weekdays, months and numbers, in any case. A weekday or a month may be cut to three letters.

use jiff::civil::Weekday;

const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";
const MONTHS: &str = "january february march april may june july august september october november december";
const ONE_TO_NINETEEN: &str = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen \
                               fifteen sixteen seventeen eighteen nineteen";
const TWENTY_TO_NINETY: &str = "twenty thirty forty fifty sixty seventy eighty ninety";

pub fn weekday(name: &str) -> Option<Weekday> {
    Weekday::from_monday_one_offset(number(WEEKDAYS, name)?).ok()
}

/// From 1 to 12.
pub fn month(name: &str) -> Option<i8> {
    number(MONTHS, name)
}

/// The text with single spaces, and with each number from one to ninety-nine in digits.
pub fn numbers_in_digits(text: &str) -> String {
    let position = |names: &str, word: &str| names.split(' ').position(|name| name.eq_ignore_ascii_case(word));
    let small = |word: &str| position(ONE_TO_NINETEEN, word).map(|at| at + 1);
    let tens = |word: &str| position(TWENTY_TO_NINETY, word).map(|at| at * 10 + 20);
    let compound = |first: &str, second: &str| Some(tens(first)? + small(second).filter(|&ones| ones < 10)?);

    let (mut words, mut rewritten) = (text.split_whitespace().peekable(), Vec::new());
    while let Some(word) = words.next() {
        let number = match words.peek().and_then(|next| compound(word, next)) {
            Some(number) => words.next().and(Some(number)),
            None => small(word).or(tens(word)).or(word.split_once('-').and_then(|(tens, ones)| compound(tens, ones))),
        };
        rewritten.push(number.map_or_else(|| word.to_owned(), |number| number.to_string()));
    }
    rewritten.join(" ")
}

fn number(names: &str, name: &str) -> Option<i8> {
    let is_meant =
        |whole: &str| name.len() >= 3 && whole.get(..name.len()).is_some_and(|it| it.eq_ignore_ascii_case(name));
    names.split(' ').position(is_meant).map(|at| at as i8 + 1)
}
