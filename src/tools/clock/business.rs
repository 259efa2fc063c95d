//! The arguments and results about business days, which several tools share.

use crate::{
    clock::{
        self, BusinessDays, Days, Weekend,
        holidays::{self, Place},
        moment::Reader,
    },
    schema::results::Holiday,
    text::excerpt,
    tools::{
        call::{ArgumentContext, ToolError, non_empty},
        notes::Notes,
    },
};

pub fn read(
    reader: Reader,
    country: Option<&str>,
    holidays: &[String],
    weekend: &[String],
) -> Result<BusinessDays, ToolError> {
    let weekend = Weekend::of(non_empty(weekend)).map_err(|name| {
        let name = excerpt(name);
        ToolError(format!("Invalid weekend: \"{name}\". Give the English names of up to six days, such as Friday."))
    })?;
    let day_off = |text: &str| Ok((reader.day_off(text).for_argument("holidays", text)?, text.trim().to_owned()));
    Ok(BusinessDays {
        weekend,
        days_off: non_empty(holidays).map(day_off).collect::<Result<_, ToolError>>()?,
        place: country.map(|code| Place::find(code).for_argument("country", code)).transpose()?,
    })
}

/// A result's `holidays_skipped`, which it has only with a `country`. Also notes what the count may have missed.
pub fn skipped(business: &BusinessDays, days: Days, notes: &mut Notes) -> Result<Option<Vec<Holiday>>, clock::Error> {
    if business.days_off.iter().any(|(day_off, _)| day_off.is_yearly()) {
        notes.add(["A holiday without a year was taken as that day of every year.".into()]);
    }
    let Some(place) = &business.place else { return Ok(None) };
    notes.add(place.note_on_regions(days).into_iter().chain(place.note_on_unannounced_days(days)));
    Ok(Some(business.holidays_skipped(days)?.into_iter().map(holiday).collect()))
}

pub fn holiday(holidays::Holiday { date, name, is_estimated }: holidays::Holiday) -> Holiday {
    let (day_of_week, estimated) = (clock::day_of_week(date), is_estimated.then_some(true));
    Holiday { date: date.to_string(), day_of_week, name: name.into(), estimated }
}
