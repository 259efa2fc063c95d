//! Reads `schema/data/holidays.txt`, whose head describes the format. The text is built in as it is, and only the lines
//! of the country that is asked for are ever touched.

use std::{ops::RangeInclusive, str::Split};

use jiff::civil::Date;

// `RELEASE`, and `SECTIONS`: each country's code, and where its lines start and end in the text.
include!(concat!(env!("OUT_DIR"), "/holidays.rs"));

static TEXT: &str = include_str!("../../../schema/data/holidays.txt");

/// Stands for the country as a whole, among its regions.
pub const NATION: &str = ".";

#[derive(Clone)]
pub struct Country {
    pub code: &'static str,
    pub alpha_3: &'static str,
    pub name: &'static str,
    pub years: RangeInclusive<i16>,
    lines: &'static str,
}

/// A line about days: a holiday, a weekend or working weekend days.
pub struct Row {
    pub kind: &'static str,
    places: &'static str,
    pub name: &'static str,
    dates: &'static str,
}

impl Country {
    pub fn with_code(code: &str) -> Option<Country> {
        SECTIONS.iter().find(|(known, ..)| known.eq_ignore_ascii_case(code.as_bytes())).and_then(Country::read)
    }

    pub fn all() -> impl Iterator<Item = Country> {
        SECTIONS.iter().filter_map(Country::read)
    }

    fn read(&(_, start, end): &([u8; 2], u32, u32)) -> Option<Country> {
        let (head, lines) = TEXT[start as usize..end as usize].split_once('\n')?;
        let [_, code, alpha_3, name, first, last] = fields(head);
        Some(Country { code, alpha_3, name, years: first.parse().ok()?..=last.parse().ok()?, lines })
    }

    /// Each region's code, and its names.
    pub fn regions(&self) -> impl Iterator<Item = (&'static str, Split<'static, char>)> + use<> {
        let lines = self.lines.lines().map(fields::<3>).take_while(|[kind, ..]| *kind == "region");
        lines.map(|[_, code, names]| (code, names.split('|')))
    }

    pub fn rows(&self) -> impl Iterator<Item = Row> + use<> {
        let lines = self.lines.lines().map(fields::<4>).filter(|[kind, ..]| *kind != "region");
        lines.map(|[kind, places, name, dates]| Row { kind, places, name, dates })
    }
}

impl Row {
    pub fn applies_to(&self, region: &str) -> bool {
        let lists = |places: &str| places.split(',').any(|place| place == region);
        self.places == "*" || self.places.strip_prefix('!').map_or(lists(self.places), |left_out| !lists(left_out))
    }

    pub fn is_holiday(&self) -> bool {
        self.kind.starts_with("off")
    }

    pub fn dates(&self) -> impl Iterator<Item = Date> + use<> {
        self.dates.split(' ').flat_map(|run| {
            let (date, repeats) = run.split_once('+').unwrap_or((run, "0"));
            let [date, repeats] = [date, repeats].map(|digits| digits.parse::<i32>().expect("the table has numbers"));
            let (year, month, day) = (2000 + date / 10_000, date / 100 % 100, date % 100);
            (year..=year + repeats).map(move |year| Date::constant(year as i16, month as i8, day as i8))
        })
    }
}

/// Missing fields are empty.
fn fields<const N: usize>(line: &'static str) -> [&'static str; N] {
    let mut fields = line.split('\t');
    [(); N].map(|()| fields.next().unwrap_or(""))
}
