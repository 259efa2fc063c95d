"""public_holidays.py SERVER: compares holidays and business days with the Python package `holidays`, in every country."""

import subprocess
import sys
from collections import Counter
from datetime import date, timedelta
from random import Random

import holidays

from holiday_table import FOLDER, RELEASE, calendar_of, days_of, table, years_of
from stdio import Json, answers, expect

SPANS_PER_COUNTRY, SPANS_PER_REGION = 12, 2
DAY = timedelta(days=1)


def listed(calendar: holidays.HolidayBase, days: list[date]) -> list[tuple[str, str, bool]]:
    names = ((day, name) for day in days for name in calendar.get_list(day))
    plain = ((day, name.replace(" (estimated)", "").replace(", estimated", ""), name) for day, name in names)
    return sorted((str(day), name, "estimated" in original) for day, name, original in plain)


def stepped(calendar: holidays.HolidayBase, day: date, steps: int) -> date:
    for _ in range(abs(steps)):
        day += DAY if steps > 0 else -DAY
        while not calendar.is_working_day(day):
            day += DAY if steps > 0 else -DAY
    return day


def compare(server: str) -> None:
    expect("whether schema/data/holidays.txt is fresh", (FOLDER / "holidays.txt").read_text("utf-8") == table(), True)
    version = subprocess.check_output([server, "--version"], text=True)
    expect(f"whether {version!r} names the release", RELEASE in version, True)

    random = Random(20261225)
    seen: Counter[str] = Counter()
    cases: dict[str, list[tuple[Json, object]]] = {"list_holidays": [], "date_range": [], "calculate_time": []}
    for country, regions in holidays.list_supported_countries(include_aliases=False).items():
        years = years_of(country)
        days = days_of(years)
        for region in [None, *regions]:
            place = {"country": f"{country}-{region}" if region else country}
            calendar = calendar_of(country, region)
            seen.update({"regions" if region else "countries": 1})
            whole = place | {"period": f"{years[0]} to {years[-1]}"}
            cases["list_holidays"].append((whole, listed(calendar, sorted(calendar.keys() & days))))

            spans = [] if region else [days]
            for _ in range(SPANS_PER_REGION if region else SPANS_PER_COUNTRY):
                at = random.randrange(400, len(days) - 400)
                spans.append(days[at : at + random.choice([1, 10, 100, 400])])
                steps = random.choice([-1, 1]) * random.choice([1, 5, 30, 200])
                step = place | {"start": str(days[at]), "business_days": steps, "timezone": "UTC"}
                cases["calculate_time"].append((step, str(stepped(calendar, days[at], steps))))
            for span in spans:
                worked = [day for day in span if calendar.is_working_day(day)]
                skipped = [str(day) for day in span if day in calendar and not calendar.is_weekend(day)]
                seen.update({"working weekend days": sum(map(calendar.is_weekend, worked))})
                cases["date_range"].append((place | {"period": f"{span[0]} to {span[-1]}"}, (len(worked), skipped)))

    for tool, asked in cases.items():
        for (call, expected), answer in zip(asked, answers(server, tool, [call for call, _ in asked]), strict=True):
            expect(f"{tool} {call}", answer.get("error") or essence(tool, answer), expected)
            seen.update({"holidays": len(answer.get("holidays", [])), f"calls of {tool}": 1})
    print(", ".join(f"{count:,} {kind}" for kind, count in seen.items()), "agree")
    expect("kinds of case that never came up", [kind for kind, count in seen.items() if not count], [])


def essence(tool: str, answer: Json) -> object:
    if tool == "list_holidays":
        return sorted((it["date"], it["name"], it.get("estimated", False)) for it in answer["holidays"])
    if tool == "date_range":
        return answer["business_days"], [it["date"] for it in answer["holidays_skipped"]]
    return answer["datetime"][:10]


if __name__ == "__main__":
    compare(sys.argv[1])
