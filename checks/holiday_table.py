"""holiday_table.py: writes schema/data/holidays.txt and its licence from the Python package `holidays`.

To refresh the table, raise that package's version in requirements.txt, and run the command in docs/architecture.md.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from importlib.metadata import distribution
from inspect import signature
from itertools import groupby
from pathlib import Path
from typing import Any

import holidays
from holidays.registry import COUNTRIES

RELEASE = distribution("holidays").version
FIRST_YEAR, LAST_YEAR = 2015, 2035
FOLDER = Path(__file__).parent.parent / "schema/data"
WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]
# Stands for the country without a region, where places are listed.
NATION = "."

HEADER = f"""\
# Public holidays, from the Python package holidays (https://github.com/vacanza/holidays), under the MIT licence in
# holidays-licence.txt. checks/holiday_table.py writes this file; do not edit it. Fields are separated by tabs.
#
#   country  CODE  ALPHA-3  NAME  FIRST-YEAR  LAST-YEAR    starts a country; the lines up to the next one are about it
#   region   CODE  NAMES                                   NAMES are separated by |
#   weekend  PLACES  DAYS  DATE                            the weekly days off, from DATE on
#   work     PLACES  (empty)  DATES                        weekend days that are working days
#   off      PLACES  NAME  DATES                           a holiday
#   off?     PLACES  NAME  DATES                           a holiday whose date is an estimate
#
# PLACES is * for the country and all its regions, or a comma list of regions in which . is the country as a whole.
# After a leading !, it lists the places that are left out. A date is YYMMDD, in the years 2000 to 2099. DATES are
# separated by spaces, and 250101+3 stands for that day in 2025 and in the 3 years that follow.
release\t{RELEASE}
"""

Row = tuple[str, str]
"""A line's kind and its name."""


def years_of(code: str) -> range:
    country = holidays.country_holidays(code)
    return range(max(FIRST_YEAR, country.start_year), min(LAST_YEAR, country.end_year) + 1)


def calendar_of(code: str, region: str | None) -> holidays.HolidayBase:
    country = type(holidays.country_holidays(code))
    # A few countries, Saudi Arabia among them, mark their estimates only when asked to.
    options: dict[str, Any] = {name: True for name in signature(country).parameters if name.endswith("show_estimated")}
    return country(subdiv=region, years=years_of(code), expand=False, language="en_US", **options)


def days_of(years: range) -> list[date]:
    first = date(years[0], 1, 1)
    return [first + timedelta(days) for days in range((date(years[-1], 12, 31) - first).days + 1)]


def without_estimate(name: str) -> str:
    return name.replace(" (estimated)", "").replace(", estimated)", ")")


def facts(calendar: holidays.HolidayBase, days: list[date]) -> Iterator[tuple[Row, date]]:
    # The package has no public way to ask for a date's whole weekend.
    for weekend, run in groupby(days, lambda day: sorted(calendar._get_weekend(day))):
        yield ("weekend", ",".join(WEEKDAYS[day] for day in weekend)), next(run)
    for day in days:
        if day in calendar.weekend_workdays and calendar.is_weekend(day):
            yield ("work", ""), day
    for day in calendar:
        for name in calendar.get_list(day):
            yield ("off" if name == without_estimate(name) else "off?", without_estimate(name)), day


def places_field(places: list[str], everywhere: list[str]) -> str:
    others = [place for place in everywhere if place not in places]
    if not others:
        return "*"
    return ",".join(places) if len(places) <= len(others) else "!" + ",".join(others)


def dates_field(dates: Iterable[date]) -> str:
    runs = []
    by_day = sorted(dates, key=lambda day: (day.month, day.day, day.year))
    for _, numbered in groupby(enumerate(by_day), lambda it: (it[1].month, it[1].day, it[1].year - it[0])):
        first, *rest = (day for _, day in numbered)
        runs.append(f"{first:%y%m%d}" + (f"+{len(rest)}" if rest else ""))
    return " ".join(sorted(runs))


def lines_of(class_name: str, code: str, alpha_3: str) -> Iterator[list[str]]:
    years, country = years_of(code), holidays.country_holidays(code)
    name = re.sub(r"(?<=[a-zR])(?=[A-Z])", " ", class_name)
    for word in ["And", "The", "Da"]:
        name = name.replace(f" {word} ", f" {word.lower()} ")
    yield ["country", code, alpha_3, name, str(years[0]), str(years[-1])]
    for region, aliases in country.get_subdivision_aliases().items():
        yield ["region", region, "|".join(aliases)]

    everywhere, days = [NATION, *country.subdivisions], days_of(years)
    places: dict[tuple[Row, date], list[str]] = defaultdict(list)
    for place in everywhere:
        for fact in set(facts(calendar_of(code, None if place == NATION else place), days)):
            places[fact].append(place)
    dates: dict[tuple[str, str, str], list[date]] = defaultdict(list)
    for ((kind, name), day), where in places.items():
        if day.year in years:
            dates[kind, places_field(where, everywhere), name].append(day)
    for key in sorted(dates):
        yield [*key, dates_field(dates[key])]


def table() -> str:
    countries = sorted(COUNTRIES.values(), key=lambda names: names[1])
    return HEADER + "".join("\t".join(line).rstrip() + "\n" for names in countries for line in lines_of(*names[:3]))


if __name__ == "__main__":
    (FOLDER / "holidays.txt").write_text(table(), encoding="utf-8")
    licence = distribution("holidays").read_text("licenses/LICENSE")
    assert licence, "the package has no licence file"
    (FOLDER / "holidays-licence.txt").write_text(licence, encoding="utf-8")
