"""rules.py SERVER: compares next_times with dateutil.rrule, on seeded iCalendar rules."""

import signal
import sys
from collections import Counter
from datetime import datetime, timedelta
from itertools import islice
from random import Random

from dateutil.rrule import rrulestr

from stdio import Json, answers, expect

CASES = 3000
FREQUENCIES = ["SECONDLY", "MINUTELY", "HOURLY", "DAILY", "WEEKLY", "MONTHLY", "YEARLY"]
WEEKDAYS = ["MO", "TU", "WE", "TH", "FR", "SA", "SU"]
# dateutil searches to the year 9999 for a rule that never fires.
ORACLE_SECONDS = 0.05


def rule(random: Random, start: datetime) -> str:
    def some(values: list[object], chance: float) -> str:
        return ",".join(map(str, random.sample(values, random.randint(1, 3)))) if random.random() < chance else ""

    def signed(high: int) -> list[object]:
        return [*range(1, high + 1), *range(-high, 0)]

    frequency = random.choices(FREQUENCIES, [1, 1, 2, 3, 4, 6, 6])[0]
    parts = {"FREQ": frequency, "INTERVAL": str(random.choice([1, 1, 1, 2, 3, 7, 13]))}
    parts["WKST"] = random.choice(["", *WEEKDAYS])
    parts["BYMONTH"] = some([*range(1, 13)], 0.3)
    parts["BYDAY"] = some([*WEEKDAYS], 0.4)
    kind = random.choice(["", "", "BYMONTHDAY", "BYYEARDAY", "BYWEEKNO", "numbered"])
    if kind == "BYMONTHDAY" and frequency != "WEEKLY":
        parts[kind] = some(signed(31), 1)
    elif kind == "BYYEARDAY" and frequency in ("HOURLY", "YEARLY"):
        parts |= {kind: some(signed(366), 1), "BYMONTH": ""}
    elif kind == "BYWEEKNO" and frequency == "YEARLY":
        # Without BYDAY, dateutil takes the whole week, and RFC 5545 the start's weekday. dateutil also miscounts the
        # weeks that reach into a year from its neighbours, unless they are called 1 and -1, and it counts INTERVAL and
        # BYSETPOS in calendar years, where we follow libical and count in years of whole weeks.
        parts |= {kind: some(signed(51), 1), "BYDAY": some([*WEEKDAYS], 1), "BYMONTH": "", "INTERVAL": "1"}
    elif kind == "numbered" and frequency in ("MONTHLY", "YEARLY"):
        # Never beside a plain weekday: dateutil then wants a day to match both.
        high = 5 if frequency == "MONTHLY" or parts["BYMONTH"] else 52
        parts["BYDAY"] = some([f"{nth}{day}" for nth in signed(high) for day in WEEKDAYS], 1)
    for name, count in [("BYHOUR", 24), ("BYMINUTE", 60), ("BYSECOND", 60)]:
        parts[name] = some([*range(count)], 0.25)
    # dateutil begins a weekly rule's first set at the start, and not at the start of the week.
    is_whole_set = frequency != "WEEKLY" or WEEKDAYS[start.weekday()] == (parts["WKST"] or "MO")
    if is_whole_set and "BYWEEKNO" not in parts:
        parts["BYSETPOS"] = some([1, -1, 2, -2, 5], 0.2)
    until = start + timedelta(hours=random.choice([1, 100, 10_000]))
    parts |= random.choice([{}, {}, {"COUNT": str(random.randint(1, 60))}, {"UNTIL": f"{until:%Y%m%dT%H%M%S}"}])
    return ";".join(f"{name}={value}" for name, value in parts.items() if value)


def give_up(*_: object) -> None:
    raise TimeoutError


def expected_times(call: Json) -> tuple[list[str], bool]:
    """The times that dateutil found, and whether it finished."""
    times: list[str] = []
    signal.signal(signal.SIGVTALRM, give_up)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, ORACLE_SECONDS)
        for time in islice(rrulestr(call["schedule"], dtstart=datetime.fromisoformat(call["start"])), call["count"]):
            times.append(f"{time.isoformat()}+00:00")
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    except TimeoutError:
        return times, False
    except ValueError:  # It has seen that the rule never fires.
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return times, True


def compare(server: str) -> None:
    random = Random(20261225)
    calls: list[Json] = []
    for _ in range(CASES):
        start = datetime(2020, 1, 1) + timedelta(seconds=random.randrange(12 * 365 * 86_400))
        call = {"schedule": rule(random, start), "start": start.isoformat(), "count": random.randint(1, 30)}
        calls.append(call | {"timezone": "UTC"})

    seen: Counter[str] = Counter()
    faults = 0
    for call, answer in zip(calls, answers(server, "next_times", calls), strict=True):
        times = [time["datetime"] for time in answer.get("times", [])]
        expected, has_finished = expected_times(call)
        # Where either one gave up, they must agree as far as both got.
        has_given_up = "search" in answer.get("note", "") + answer.get("error", "")
        compared = times if has_finished else times[: len(expected)]
        if compared != (expected[: len(times)] if has_given_up and times else expected) or not (
            times or "never fires" in answer["error"]
        ):
            faults += 1
            print(f"{call}\n  got      {times or answer}\n  expected {expected}")
        seen.update({"rules": 1, "compared to the end": has_finished, "never firing": not times})
        seen.update({"times": len(compared)})
    print(", ".join(f"{count:,} {kind}" for kind, count in seen.items()))
    expect("whether dateutil finished most rules", seen["compared to the end"] > CASES * 0.7, True)
    expect("disagreements", faults, 0)


if __name__ == "__main__":
    compare(sys.argv[1])
