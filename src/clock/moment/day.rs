//! The grammar of days.

use jiff::{
    ToSpan,
    civil::{self, Date, ISOWeekDate},
};

use super::{
    Readings,
    parts::Token::{self, *},
};
use crate::clock::{Error, unreadable};

/// The longest wait for a date to come round, which is that for a fifth Monday of February.
const YEARS_SEARCHED: i16 = 40;

pub struct Days {
    pub readings: Readings<Date>,
    pub lacks_year: bool,
    /// `03/04/2027`.
    pub has_ambiguous_order: bool,
}

impl Days {
    pub fn one(date: Date) -> Days {
        Days { readings: Readings::one(date), lacks_year: false, has_ambiguous_order: false }
    }

    /// With `looks_back`, a bare weekday can also be the last one.
    pub fn read(tokens: &[Token], today: Date, looks_back: bool) -> Result<Days, Error> {
        let mut grammar = Grammar { today, looks_back, lacks_year: false, has_ambiguous_order: false };
        let readings = grammar.day(tokens)?;
        if readings.values().any(|date| date.year() < 1) {
            return Err(Error::OutOfRange);
        }
        Ok(Days { readings, lacks_year: grammar.lacks_year, has_ambiguous_order: grammar.has_ambiguous_order })
    }
}

struct Grammar {
    today: Date,
    looks_back: bool,
    lacks_year: bool,
    has_ambiguous_order: bool,
}

/// Which day of a month. -1 is the last.
#[derive(Clone, Copy)]
enum Nth {
    Day(i16),
    Weekday(i16, civil::Weekday),
}

type Found = Result<Readings<Date>, Error>;

impl Grammar {
    fn day(&mut self, tokens: &[Token]) -> Found {
        let today = self.today;
        let in_week = |weeks: i32, weekday: civil::Weekday| {
            today.checked_add(
                (weeks * 7 + i32::from(weekday.to_monday_zero_offset() - today.weekday().to_monday_zero_offset()))
                    .days(),
            )
        };
        let on_or_after = |weekday| today.checked_add(today.weekday().until(weekday).days());
        match *tokens {
            [Near(days)] => Ok(Readings::one(today.checked_add(days.days())?)),
            [Weekday(weekday)] if self.looks_back => {
                let last = today.checked_sub(today.weekday().since(weekday).days())?;
                Ok(Readings::of([(last, "the last"), (on_or_after(weekday)?, "the next")]))
            }
            [Weekday(weekday)] => Ok(Readings::one(on_or_after(weekday)?)),
            [Shift(0), Weekday(weekday)] => {
                Ok(Readings::of([(on_or_after(weekday)?, "the coming one"), (in_week(0, weekday)?, "this week's")]))
            }
            [Shift(weeks), Weekday(weekday)] => {
                let [nearest, by_week] = if weeks > 0 {
                    ["the first after today", "next week's"]
                } else {
                    ["the most recent", "last week's"]
                };
                Ok(Readings::of([(today.nth_weekday(weeks, weekday)?, nearest), (in_week(weeks, weekday)?, by_week)]))
            }
            [Weekday(weekday), Shift(weeks), Word("week")]
            | [Weekday(weekday), Word("of"), Shift(weeks), Word("week")]
            | [Shift(weeks), Word("week"), Weekday(weekday)] => Ok(Readings::one(in_week(weeks, weekday)?)),

            [wanted @ (Weekday(_) | Word("day")), Word(side @ ("before" | "after")), ref from @ ..] => {
                let step = if side == "before" { -1 } else { 1 };
                self.day(from)?.expand(|date| match wanted {
                    Weekday(weekday) => Ok(Readings::one(date.nth_weekday(step, weekday)?)),
                    _ => Ok(Readings::one(date.checked_add(step.days())?)),
                })
            }
            [
                nth @ (Ordinal(_) | Shift(-1)),
                wanted @ (Weekday(_) | Word("day")),
                Word("of" | "in"),
                ref month @ ..,
            ] => {
                let nth = if let Ordinal(nth) = nth { nth } else { -1 };
                self.month(
                    month,
                    if let Weekday(weekday) = wanted { Nth::Weekday(nth, weekday) } else { Nth::Day(nth) },
                )
            }
            [Ordinal(day) | Number(day, ..=2), Word("of"), ref month @ ..] => self.month(month, Nth::Day(day)),

            // A weekday beside a date must agree with it, and so can settle which date is meant.
            [Weekday(weekday), ref date @ ..] | [ref date @ .., Weekday(weekday)] => {
                let dates = self.day(date)?;
                dates.keep(|date| date.weekday() == weekday).ok_or_else(|| {
                    let actual: Vec<_> =
                        dates.values().map(|date| format!("{date} is a {:?}", date.weekday())).collect();
                    unreadable!("says {weekday:?}, but {}. Correct the weekday or the date", actual.join(" and "))
                })
            }
            _ => self.date(tokens),
        }
    }

    fn date(&mut self, tokens: &[Token]) -> Found {
        match *tokens {
            [year @ Number(_, 4), Mark(one), Number(month, ..=2), Mark(other), Number(day, ..=2)] if one == other => {
                self.year(&[year], month, Nth::Day(day))
            }
            [year @ Number(_, 4), Month(month), Ordinal(day) | Number(day, ..=2)] => {
                self.year(&[year], month, Nth::Day(day))
            }
            [Ordinal(day) | Number(day, ..=2), Month(month), ref year @ ..]
            | [Month(month), Ordinal(day) | Number(day, ..=2), ref year @ ..] => self.year(year, month, Nth::Day(day)),
            [Number(first, ..=2), Mark(one), Number(second, ..=2), Mark(other), year] if one == other => {
                self.in_either_order(first, second, &[year])
            }
            [Number(first, ..=2), Mark('/'), Number(second, ..=2)] => self.in_either_order(first, second, &[]),
            [Number(year, 4), Mark('-'), Word("w"), Number(week, 2), Mark('-'), Number(weekday, 1)] => {
                let date = civil::Weekday::from_monday_one_offset(weekday as i8)
                    .and_then(|it| ISOWeekDate::new(year, week as i8, it));
                date.map(|date| Readings::one(date.date())).map_err(|_| {
                    unreadable!("is no day of {year}: a year has weeks 01 to 52 or 53, and a week has days 1 to 7")
                })
            }

            [] => Err(unreadable!("lacks a day. Give one, such as 2027-03-10 or tomorrow")),
            [Shift(_), Word("week" | "month" | "year") | Month(_)]
            | [Month(_) | Number(_, 4)]
            | [Month(_), Number(_, 4)]
            | [Number(_, 4), Mark(_), Number(_, ..=2)]
            | [Number(_, 4), Mark('-'), Word("w"), Number(_, 2)] => Err(unreadable!(
                "names more than one day. Say which, like first day of next month, friday next week or 10 March 2027"
            )),
            [Ordinal(_)] => Err(unreadable!("names no month. Write it like 15th of this month, or 15 March 2027")),
            [.., Number(number, ..=2)] | [Number(number, ..=2), Near(_) | Weekday(_)] => Err(stray_number(number)),
            _ => Err(no_day()),
        }
    }

    fn in_either_order(&mut self, first: i16, second: i16, year: &[Token]) -> Found {
        let orders = [((first, second), "day first"), ((second, first), "month first")];
        let orders = Readings::of(orders);
        // With no number that can be a month, either order gives the error.
        let orders = orders.keep(|(_, month)| month <= 12).unwrap_or(orders);
        self.has_ambiguous_order |= orders.values().count() > 1;
        orders.expand(|(day, month)| self.year(year, month, Nth::Day(day)))
    }

    fn month(&mut self, tokens: &[Token], nth: Nth) -> Found {
        match *tokens {
            [Shift(months), Word("month")] => {
                nth.of(self.today.first_of_month().checked_add(months.months())?).map(Readings::one)
            }
            [Word("month")] => nth.of(self.today.first_of_month()).map(Readings::one),
            [year @ Number(_, 4), Mark(_), Number(month, ..=2)] => self.year(&[year], month, nth),
            [Month(month), ref year @ ..] => self.year(year, month, nth),
            _ => Err(unreadable!("names no month after \"of\". Write one like March 2027, 2027-03 or next month")),
        }
    }

    fn year(&mut self, tokens: &[Token], month: i16, nth: Nth) -> Found {
        if !(1..=12).contains(&month) {
            return Err(unreadable!("has the month {month}, and months go from 1 to 12"));
        }
        let today = self.today;
        let in_year = |year: i16| nth.of(Date::new(year, month as i8, 1)?);
        match *tokens {
            [Number(year, 4)] | [Word("of"), Number(year, 4)] => in_year(year).map(Readings::one),
            [Shift(years), Word("year")] => in_year(today.year() + years as i16).map(Readings::one),
            [] => {
                self.lacks_year = true;
                let dates =
                    |step: i16| (0..=YEARS_SEARCHED).filter_map(move |years| in_year(today.year() + years * step).ok());
                match (dates(-1).find(|date| *date <= today), dates(1).find(|date| *date >= today)) {
                    (Some(last), Some(next)) => Ok(Readings::of([(last, "the last"), (next, "the next")])),
                    _ => in_year(today.year()).and(Err(Error::OutOfRange)),
                }
            }
            [Number(_, 2)] => {
                Err(unreadable!("has a two-digit year, which leaves the century open. Write all four digits"))
            }
            [.., Number(number, ..=2)] => Err(stray_number(number)),
            _ => Err(no_day()),
        }
    }
}

impl Nth {
    /// In the month that starts on `first`.
    fn of(self, first: Date) -> Result<Date, Error> {
        let small = |nth: i16| i8::try_from(nth).unwrap_or(i8::MAX);
        let month = first.strftime("%B %Y");
        match self {
            Nth::Day(-1) => Ok(first.last_of_month()),
            Nth::Day(day) => (first.with().day(small(day)).build())
                .map_err(|_| unreadable!("names day {day} of {month}, which has days 1 to {}", first.days_in_month())),
            Nth::Weekday(nth, weekday) => (first.nth_weekday_of_month(small(nth), weekday))
                .map_err(|_| unreadable!("names {weekday:?} number {nth} of {month}, which has no such day")),
        }
    }
}

fn stray_number(number: i16) -> Error {
    unreadable!("has a {number} that fits nowhere. An hour needs am, pm or minutes, like 9pm or 21:00")
}

fn no_day() -> Error {
    unreadable!(
        "has words or numbers that do not make one day. Write a day like 2027-03-10, 10 March 2027, next friday or \
         last day of this month"
    )
}
