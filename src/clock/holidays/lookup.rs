//! Finds a country and a region by their code, and says what a wrong code probably meant.

use super::table::{Country, NATION};
use crate::clock::{
    Error,
    suggest::{self, match_key},
    unreadable,
};

const MAX_CHARS: usize = 200;
const MAX_LISTED_REGIONS: usize = 60;

/// Reads a code such as `US` or `DE-BY`, in any case.
pub fn find(text: &str) -> Result<(Country, &'static str), Error> {
    let text = text.trim();
    if text.chars().nth(MAX_CHARS).is_some() {
        return Err(unreadable!("is too long. A country has at most {MAX_CHARS} characters"));
    }
    let (code, region) = text.split_once('-').map_or((text, None), |(code, region)| (code, Some(region)));
    let country = Country::with_code(code).ok_or_else(|| unknown_country(text))?;
    let Some(region) = region else { return Ok((country, NATION)) };
    match country.regions().find(|(known, _)| known.eq_ignore_ascii_case(region)) {
        Some((region, _)) => Ok((country, region)),
        None => Err(unknown_region(&country, region)),
    }
}

fn unknown_country(text: &str) -> Error {
    let regions = || Country::all().flat_map(|country| regions_called(&country, text)).take(5);
    // `UK-ENG` and `USA-CA` are wrong only in their first part.
    let with_region = || {
        let (name, region) = text.rsplit_once('-')?;
        Some(regions_called(&country_called(name).or_else(|| country_known_as(name))?, region))
    };
    let by_other_name = || Vec::from_iter(country_known_as(text).map(described));
    // The first guess that finds anything wins. Some region has nearly every short code, so those come late.
    let guesses: [&dyn Fn() -> Vec<String>; 5] = [
        &|| {
            if text.len() <= 3 {
                country_called(text).map_or_else(by_other_name, |it| vec![described(it)])
            } else {
                Vec::new()
            }
        },
        &|| country_called(text).map(described).into_iter().chain(regions()).collect(),
        &|| with_region().unwrap_or_default(),
        &by_other_name,
        &|| Country::all().filter(|country| is_misspelled(text, country.name)).map(described).collect(),
    ];
    let likely = guesses.iter().map(|guess| guess()).find(|found| !found.is_empty()).unwrap_or_default();
    match &likely[..] {
        [] => {
            unreadable!("is no country. Give a two-letter ISO 3166 code, with or without a region: US, DE-BY, GB-ENG")
        }
        _ => unreadable!("is no two-letter ISO 3166 code. It is likely {}", likely.join(" or ")),
    }
}

fn unknown_region(country: &Country, region: &str) -> Error {
    let Country { code, name, .. } = country;
    let all: Vec<String> = country.regions().map(|(region, _)| format!("{code}-{region}")).collect();
    match (&regions_called(country, region)[..], &all[..]) {
        (_, []) => unreadable!("names a region, but the holiday data has none for {name}. Use {code}"),
        ([], _) => unreadable!(
            "names no region of {name}. Use {code} alone, or one such as {}",
            all[..all.len().min(MAX_LISTED_REGIONS)].join(", ")
        ),
        (likely, _) => unreadable!("names its region by no code. It is likely {}", likely.join(" or ")),
    }
}

/// By its name or its three-letter code.
fn country_called(name: &str) -> Option<Country> {
    let key = match_key(name);
    Country::all().find(|country| [country.name, country.alpha_3].map(match_key).contains(&key))
}

/// By another name that zone help knows, such as `UK` or `Holland`.
fn country_known_as(name: &str) -> Option<Country> {
    suggest::places_in_the_zone_of(name).find_map(country_called)
}

fn regions_called(country: &Country, name: &str) -> Vec<String> {
    let key = match_key(name);
    let regions = country.regions().filter_map(|(code, mut names)| {
        let is_meant = !key.is_empty() && names.clone().chain([code]).any(|known| match_key(known) == key);
        is_meant.then(|| format!("{}-{code} ({})", country.code, names.next_back().unwrap_or(code)))
    });
    regions.collect()
}

fn is_misspelled(text: &str, name: &str) -> bool {
    (5..50).contains(&text.len()) && strsim::osa_distance(&match_key(text), &match_key(name)) == 1
}

fn described(country: Country) -> String {
    format!("{} ({})", country.code, country.name)
}
