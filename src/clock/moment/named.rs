//! Days that are known by name the world over. All other holidays differ by country, and are in `holidays`.

use jiff::{ToSpan, civil::Date};

use super::cursor::Cursor;
use crate::clock::{Error, unreadable};

#[derive(Clone, Copy, PartialEq)]
pub enum NamedDay {
    Fixed {
        month: i8,
        day: i8,
    },
    /// So many days after Easter Sunday.
    Easter(i8),
}

use NamedDay::*;

/// Apostrophes are gone by the time a text is matched. A name comes before any shorter one that it starts with.
const NAMES: [(&str, NamedDay); 16] = [
    ("christmas eve", Fixed { month: 12, day: 24 }),
    ("xmas eve", Fixed { month: 12, day: 24 }),
    ("christmas", Fixed { month: 12, day: 25 }),
    ("xmas", Fixed { month: 12, day: 25 }),
    ("new years eve", Fixed { month: 12, day: 31 }),
    ("new year eve", Fixed { month: 12, day: 31 }),
    ("new years", Fixed { month: 1, day: 1 }),
    ("new year", Fixed { month: 1, day: 1 }),
    ("valentines", Fixed { month: 2, day: 14 }),
    ("valentine", Fixed { month: 2, day: 14 }),
    ("halloween", Fixed { month: 10, day: 31 }),
    ("good friday", Easter(-2)),
    ("easter monday", Easter(1)),
    ("easter mon", Easter(1)),
    ("easter sunday", Easter(0)),
    ("easter", Easter(0)),
];

const FIRST_GREGORIAN_EASTER: i16 = 1583;

impl NamedDay {
    /// Reads a name, and the word "day" if that follows it.
    pub fn read(text: &mut Cursor) -> Option<NamedDay> {
        let (_, day) = NAMES.iter().find(|(name, _)| text.phrase(name))?;
        text.phrase(" day");
        Some(*day)
    }

    pub fn in_year(self, year: i16) -> Result<Date, Error> {
        match self {
            Fixed { month, day } => Ok(Date::new(year, month, day)?),
            Easter(_) if year < FIRST_GREGORIAN_EASTER => {
                Err(unreadable!("names an Easter before {FIRST_GREGORIAN_EASTER}, when the Gregorian calendar began"))
            }
            Easter(days) => {
                Ok(Date::new(year, 3, 22)?.checked_add((easter_after_march_22(year) + i16::from(days)).days())?)
            }
        }
    }
}

/// The anonymous Gregorian computus, as given by Meeus.
fn easter_after_march_22(year: i16) -> i16 {
    let (golden, century, in_century) = (year % 19, year / 100, year % 100);
    let lunar_correction = (century - (century + 8) / 25 + 1) / 3;
    let to_full_moon = (19 * golden + century - century / 4 - lunar_correction + 15) % 30;
    let to_sunday = (32 + 2 * (century % 4) + 2 * (in_century / 4) - to_full_moon - in_century % 4) % 7;
    to_full_moon + to_sunday - 7 * ((golden + 11 * to_full_moon + 22 * to_sunday) / 451)
}
