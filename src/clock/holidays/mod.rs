//! The public holidays, weekends and working weekend days of countries and their regions.

mod lookup;
mod table;

use std::{borrow::Cow, collections::BTreeSet, ops::RangeInclusive};

use jiff::civil::Date;

pub use self::table::RELEASE;
use self::table::{Country, NATION, Row};
use super::{Days, Error, Weekend, suggest::match_key, unreadable};

/// A place with working weekend days in this many years is taken to announce them year by year.
const YEARS_OF_A_CUSTOM: usize = 5;
const REGIONS_IN_A_NOTE: usize = 4;

#[derive(Clone)]
pub struct Holiday {
    pub date: Date,
    pub name: Cow<'static, str>,
    /// Whether the date still depends on a sighting of the moon, or on an announcement.
    pub is_estimated: bool,
}

/// A country, or one of its regions.
pub struct Place {
    country: Country,
    region: &'static str,
    /// In order of date.
    pub(super) holidays: Vec<Holiday>,
    working_weekend_days: BTreeSet<Date>,
    /// Each with the date from which it holds, in order.
    weekends: Vec<(Date, Weekend)>,
}

impl Place {
    /// From an ISO 3166 code such as `US` or `DE-BY`.
    pub fn find(code: &str) -> Result<Place, Error> {
        let (country, region) = lookup::find(code)?;
        let (mut holidays, mut working_weekend_days, mut weekends) = (Vec::new(), BTreeSet::new(), Vec::new());
        for row in country.rows().filter(|row| row.applies_to(region)) {
            match row.kind {
                "work" => working_weekend_days.extend(row.dates()),
                "weekend" => {
                    let weekend = Weekend::of(row.name.split(',')).ok().flatten().expect("the table names weekdays");
                    weekends.extend(row.dates().map(|date| (date, weekend)));
                }
                kind => {
                    let holiday = |date| Holiday { date, name: row.name.into(), is_estimated: kind == "off?" };
                    holidays.extend(row.dates().map(holiday));
                }
            }
        }
        holidays.sort_by_key(|holiday| holiday.date);
        weekends.sort_by_key(|(from, _)| *from);
        Ok(Place { country, region, holidays, working_weekend_days, weekends })
    }

    pub fn code(&self) -> String {
        if self.region == NATION { self.country.code.into() } else { format!("{}-{}", self.country.code, self.region) }
    }

    /// The holidays whose name has `name` in it. Case, spaces and punctuation make no difference.
    pub fn holidays_in(&self, days: Days, name: &str) -> Result<Vec<Holiday>, Error> {
        self.check_covers(days)?;
        let holidays = self.holidays.iter().filter(|holiday| days.contains(holiday.date));
        Ok(holidays.filter(|holiday| has_in_name(&holiday.name, name)).cloned().collect())
    }

    /// A note for a country as a whole, if most of its regions have further holidays in these days.
    pub fn note_on_regions(&self, days: Days) -> Option<String> {
        let is_national = |date| self.holidays.binary_search_by_key(&date, |holiday| holiday.date).is_ok();
        let regions = self.regions_with(|row| row.dates().any(|date| days.contains(date) && !is_national(date)));
        (regions.len() * 2 > self.country.regions().count()).then(|| {
            format!(
                "These are only the nationwide holidays of {}. Most of its regions have more in this span: give one as \
                 the country, such as {}.",
                self.country.code,
                examples(&regions)
            )
        })
    }

    /// A note for a country as a whole, if some of its regions have a holiday of this name in these days.
    pub fn note_on_regional_name(&self, days: Days, name: &str) -> Option<String> {
        let dates_of = |row: &Row| row.dates().filter(|&date| days.contains(date)).collect::<Vec<_>>();
        let rows = self.country.rows().filter(|row| row.is_holiday() && has_in_name(row.name, name));
        let (first, its_name) = rows.filter_map(|row| Some((*dates_of(&row).iter().min()?, row.name))).min()?;
        let regions = self.regions_with(|row| row.name == its_name && dates_of(row).contains(&first));
        (!regions.is_empty()).then(|| {
            let (day, examples) = (first.strftime("%A %F"), examples(&regions));
            format!("Some regions have one of that name, such as {examples}, where {its_name} is on {day}.")
        })
    }

    /// A note for a place such as China, if these days lie past the last year whose working weekend days are known.
    pub fn note_on_unannounced_days(&self, days: Days) -> Option<String> {
        let years: BTreeSet<i16> = self.working_weekend_days.iter().map(|date| date.year()).collect();
        let last = years.last().filter(|&&last| years.len() >= YEARS_OF_A_CUSTOM && last < days.last.year())?;
        Some(format!(
            "{} has moved working days to weekends in many years. The data has no such moves after {last}.",
            self.country.name
        ))
    }

    pub(super) fn check_covers(&self, days: Days) -> Result<(), Error> {
        let Country { years, code, .. } = &self.country;
        match [days.first.year(), days.last.year()].into_iter().find(|year| !years.contains(year)) {
            Some(year) => Err(unreadable!(
                "reaches into {year}, but the holiday data for {code} covers only {} to {}. Stay within those years",
                years.start(),
                years.end()
            )),
            None => Ok(()),
        }
    }

    /// The days of these years that the data covers.
    pub(super) fn covered_days(&self, years: RangeInclusive<i16>) -> Option<Days> {
        let (first, last) =
            (*years.start().max(self.country.years.start()), *years.end().min(self.country.years.end()));
        (first <= last).then(|| Days { first: Date::constant(first, 1, 1), last: Date::constant(last, 12, 31) })
    }

    pub(super) fn weekend_on(&self, date: Date) -> Weekend {
        let in_force = self.weekends.iter().rfind(|(from, _)| *from <= date).or(self.weekends.first());
        in_force.map_or(Weekend::USUAL, |(_, weekend)| *weekend)
    }

    pub(super) fn works_on(&self, date: Date) -> bool {
        self.working_weekend_days.contains(&date)
    }

    /// The codes of the regions that have a holiday which passes the test. Empty if this place is a region itself.
    fn regions_with(&self, passes: impl Fn(&Row) -> bool) -> Vec<String> {
        let is_wanted = |row: &Row| self.region == NATION && row.is_holiday() && !row.applies_to(NATION) && passes(row);
        let rows: Vec<Row> = self.country.rows().filter(is_wanted).collect();
        let regions = self.country.regions().filter(|(region, _)| rows.iter().any(|row| row.applies_to(region)));
        regions.map(|(region, _)| format!("{}-{region}", self.country.code)).collect()
    }
}

fn has_in_name(name: &str, part: &str) -> bool {
    match_key(name).contains(&match_key(part))
}

fn examples(regions: &[String]) -> String {
    regions[..regions.len().min(REGIONS_IN_A_NOTE)].join(", ")
}
