"""timestamps.py SERVER: has real programs print known instants, and pastes what they print into calculate_time.

Needs git, GNU date, Node.js, Go, nginx and PostgreSQL's server programs on PATH, and root to run the last as nobody.
"""

import email.utils
import logging
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from random import Random

from icalendar import vDatetime

from stdio import answers, call, expect

ZONES = ["UTC", "Europe/Paris", "America/Los_Angeles", "America/Sao_Paulo", "Asia/Kathmandu", "America/St_Johns"]
# Unix milliseconds, in years on which every program's zone data agrees.
INSTANTS = Random(20261225).sample(range(1_000_000_000_000, 1_700_000_000_000), 25)

# A text, and the Unix milliseconds that it stands for.
Printed = Iterator[tuple[str, int]]


def run(*command: str | Path, given: str = "", user: str | None = None) -> list[str]:
    return subprocess.check_output(command, input=given, text=True, user=user, cwd="/").splitlines()


def whole(millis: int) -> int:
    return millis // 1000 * 1000


def git(scratch: Path) -> Printed:
    folder = tempfile.mkdtemp(dir=scratch)
    run("git", "init", "--quiet", "--initial-branch=main", folder)
    commits = (f"commit refs/heads/main\ncommitter <> {at // 1000} +0000\ndata 0\n\n" for at in INSTANTS)
    run("git", "-C", folder, "fast-import", "--quiet", given="".join(commits))
    for style in ["default", "iso", "iso-strict", "rfc"]:
        log = run("git", "-C", folder, "log", "--reverse", "--format=%cd", f"--date={style}-local")
        yield from zip(log, map(whole, INSTANTS), strict=True)
    # In the zone of the commit, git's own style ends with the offset.
    commit = f"commit refs/heads/other\ncommitter <> {INSTANTS[0] // 1000} {time.strftime('%z')}\ndata 0\n\n"
    run("git", "-C", folder, "fast-import", "--quiet", given=commit)
    yield run("git", "-C", folder, "log", "--format=%cd", "--date=default", "other")[0], whole(INSTANTS[0])


def gnu_date(_: Path) -> Printed:
    given = "".join(f"@{at / 1000:.3f}\n" for at in INSTANTS)
    for style in ["--iso-8601=ns", "--rfc-3339=ns", "+@%s%N", "+@%s.%N"]:
        yield from zip(run("date", "--file=-", style, given=given), INSTANTS, strict=True)
    # Elsewhere, the plain style has only an abbreviation for its zone, which can be ambiguous.
    plain: list[list[str]] = [[]] if os.environ["TZ"] in ["UTC", "America/Sao_Paulo", "Asia/Kathmandu"] else []
    for flags in [["--rfc-email"], ["--utc"], *plain]:
        yield from zip(run("date", "--file=-", *flags, given=given), map(whole, INSTANTS), strict=True)


def python(_: Path) -> Printed:
    for at in INSTANTS:
        yield logging.Formatter().formatTime(logging.makeLogRecord({"created": at // 1000, "msecs": at % 1000})), at
        yield str(datetime.fromtimestamp(at / 1000).astimezone()), at
        yield email.utils.formatdate(at // 1000, localtime=True), whole(at)
        yield email.utils.formatdate(at // 1000, usegmt=True), whole(at)
        yield vDatetime(datetime.fromtimestamp(at // 1000, UTC)).to_ical().decode(), whole(at)  # type: ignore[no-untyped-call]


def node(_: Path) -> Printed:
    for style in ["toISOString()", "toString()", "toUTCString()", "toLocaleString('en-US')", "toLocaleString('en-GB')"]:
        texts = run("node", "--eval", f"for (const at of {INSTANTS}) console.log(new Date(at).{style})")
        yield from zip(texts, INSTANTS if "ISO" in style else map(whole, INSTANTS), strict=True)


def go(scratch: Path) -> Printed:
    program = scratch / "print"
    if not program.exists():
        program.with_suffix(".go").write_text(f"""package main
            import ("fmt"; "time")
            func main() {{
                show := func(at time.Time) {{ fmt.Println(at.UnixMilli(), at) }}
                for _, at := range []int64{{{str(INSTANTS)[1:-1]}}} {{ show(time.UnixMilli(at)) }}
                show(time.Now())
            }}""")
        run("go", "build", "-o", program, program.with_suffix(".go"))
    for line in run(program):
        at, text = line.split(" ", 1)
        yield text, int(at)


def postgresql(scratch: Path) -> Printed:
    data = scratch / "postgresql"
    if not data.exists():
        data.mkdir()
        shutil.chown(data, "nobody")
        run("initdb", "--no-sync", "--auth=trust", "--locale=C", data, user="nobody")
    query = f"select timestamptz 'epoch' + unnest(array{INSTANTS}) * interval '1 ms' as printed\n"
    settings = ["-c", f"timezone={os.environ['TZ']}", "-c", "log_checkpoints=off"]
    output = run("postgres", "--single", "-F", "-D", data, *settings, "postgres", given=query, user="nobody")
    yield from zip(re.findall(r'printed = "(.*?)"', "\n".join(output)), INSTANTS, strict=True)


def nginx(scratch: Path) -> Printed:
    folder = Path(tempfile.mkdtemp(dir=scratch))
    paths = "".join(f"{kind}_temp_path {folder};" for kind in ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"])
    (folder / "conf").write_text(f"""daemon off; master_process off; pid {folder}/pid; events {{}}
        http {{ {paths} log_format times "$msec [$time_local]"; access_log {folder}/log times;
                server {{ listen unix:{folder}/socket; return 204; }} }}""")
    with subprocess.Popen(["nginx", "-e", "stderr", "-c", folder / "conf"]) as server:
        try:
            while server.poll() is None and not (folder / "pid").exists():
                time.sleep(0.02)
            with socket.socket(socket.AF_UNIX) as client:
                client.connect(str(folder / "socket"))
                client.sendall(b"GET / HTTP/1.0\r\n\r\n")
                client.makefile().read()
        finally:
            server.terminate()
    seconds, text = (folder / "log").read_text().split(" ", 1)
    yield text, int(seconds.split(".")[0]) * 1000


PROGRAMS: list[Callable[[Path], Printed]] = [git, gnu_date, python, node, go, postgresql, nginx]


def compare(server: str, scratch: Path) -> None:
    seen: Counter[str] = Counter()
    for zone in ZONES:
        os.environ.update(TZ=zone, LC_ALL="C")
        time.tzset()
        printed = [(program.__name__, text, at) for program in PROGRAMS for text, at in program(scratch)]
        results = answers(server, "calculate_time", [{"start": text, "timezone": zone} for _, text, _ in printed])
        for (program, text, at), result in zip(printed, results, strict=True):
            seen[f"from {program}"] += 1
            if re.match(r"(0?\d|1[0-2])/(0?\d|1[0-2])/", text) and "error" in result:
                seen["with day and month in doubt"] += 1
                offered = re.findall(r'"(.*?)"', result["error"])[1:]
                meant = [call([server], "calculate_time", {"start": it})["unix_milliseconds"] for it in offered]
                expect(f"how many readings of {text!r} in {zone} are right", (meant.count(at), len(meant)), (1, 2))
            else:
                expect(f"{program}'s {text!r} in {zone}", result.get("unix_milliseconds", result), at)
    print(", ".join(f"{count:,} {kind}" for kind, count in seen.items()))
    expect("programs that printed nothing", [it for it in PROGRAMS if not seen[f"from {it.__name__}"]], [])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chmod(scratch, 0o755)
        compare(sys.argv[1], Path(scratch))
