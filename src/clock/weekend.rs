//! The days off of every week.

use jiff::civil::Weekday;

use super::names;

/// From Monday. At least one day, and never all seven.
#[derive(Clone, Copy, PartialEq)]
pub struct Weekend([bool; 7]);

impl Weekend {
    pub const USUAL: Weekend = Weekend([false, false, false, false, false, true, true]);

    /// `None` if there are no names. An error is the name that is no weekday's, or that leaves no day to work on.
    pub fn of<'a>(names: impl IntoIterator<Item = &'a str>) -> Result<Option<Weekend>, &'a str> {
        let mut is_off = [false; 7];
        for name in names {
            is_off[names::weekday(name.trim()).ok_or(name)?.to_monday_zero_offset() as usize] = true;
            if is_off == [true; 7] {
                return Err(name);
            }
        }
        Ok(is_off.contains(&true).then_some(Weekend(is_off)))
    }

    pub(super) fn has(self, weekday: Weekday) -> bool {
        self.0[weekday.to_monday_zero_offset() as usize]
    }

    /// How many of a week's first `days` days are working days.
    pub(super) fn working_days(self, days: i64) -> i64 {
        self.0[..days as usize].iter().filter(|is_off| !**is_off).count() as i64
    }

    /// The first and last day of the shortest run of days that holds all the days off.
    pub(super) fn ends(self) -> (Weekday, Weekday) {
        let last_from = |first: Weekday| first.previous().cycle_reverse().find(|&day| self.has(day)).unwrap_or(first);
        let runs = Weekday::Monday.cycle_forward().take(7).map(|first| (first, last_from(first)));
        runs.min_by_key(|&(first, last)| first.until(last)).expect("a week has days")
    }
}
