"""bare_root.py FOLDER: does what the Dockerfile says, with FOLDER as its build context and with no Docker engine.

The build command runs on this machine's toolchain. Its binary then runs alone in a root folder, as PID 1.
Setting that up needs root.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from stdio import call, expect, lines, modern

UNSHARE = shutil.which("unshare") or sys.exit("this check needs unshare, from util-linux")


def read_dockerfile(file: Path) -> dict[str, str]:
    """The last use of each instruction."""
    text = file.read_text().replace("\\\n", "")
    instructions = [line.split(" ", 1) for line in text.splitlines() if line[:1].isupper()]
    return {name: argument for name, argument in instructions}


def build(dockerfile: dict[str, str], context: Path, root: Path) -> None:
    subprocess.run(dockerfile["RUN"], shell=True, cwd=context, check=True)
    _, source, destination = dockerfile["COPY"].split()
    shutil.copy(context / Path(source).relative_to(dockerfile["WORKDIR"]), root / destination.lstrip("/"))
    root.chmod(0o755)


def container(dockerfile: dict[str, str], root: Path) -> list[str]:
    user, group = dockerfile["USER"].split(":")
    as_user = ["--setuid", user, "--setgid", group]
    return [UNSHARE, "--pid", "--kill-child", "--root", str(root), *as_user, *json.loads(dockerfile["ENTRYPOINT"])]


def check_zones(command: Sequence[str], env: dict[str, str]) -> None:
    for variables, flags, zone, offset in [
        ({}, [], "UTC", "+00:00"),
        ({"LOCAL_TIMEZONE": ""}, [], "UTC", "+00:00"),
        ({"LOCAL_TIMEZONE": "Asia/Seoul"}, [], "Asia/Seoul", "+09:00"),
        ({}, ["--local-timezone", "Asia/Kolkata"], "Asia/Kolkata", "+05:30"),
        ({"LOCAL_TIMEZONE": "Asia/Seoul"}, ["--local-timezone=Asia/Kolkata"], "Asia/Kolkata", "+05:30"),
    ]:
        now = call([*command, *flags], "get_current_time", {}, env | variables)
        expect(f"the zone with {variables} and {flags}", (now["timezone"], now["datetime"][-6:]), (zone, offset))


def check_signal(command: Sequence[str], env: dict[str, str], number: signal.Signals) -> None:
    pipe = subprocess.PIPE
    with subprocess.Popen(command, env=env, stdin=pipe, stdout=pipe, stderr=pipe, text=True) as unshare:
        assert unshare.stdin and unshare.stdout and unshare.stderr
        print(lines([modern("prompts/list")]), end="", file=unshare.stdin, flush=True)
        expect("the id of the reply", json.loads(unshare.stdout.readline())["id"], 0)

        server = int(Path(f"/proc/{unshare.pid}/task/{unshare.pid}/children").read_text())
        rows = Path(f"/proc/{server}/status").read_text().splitlines()
        status = {name: values for name, *values in map(str.split, rows)}
        expect("the server's own pid", status["NSpid:"][-1], "1")
        expect("whether the server is root", status["Uid:"][1] == "0", False)

        os.kill(server, number)
        expect(f"the exit status after {number.name}", unshare.wait(timeout=20), 0)
        expect("stderr", unshare.stderr.read(), "")


def main(context: Path, root: Path) -> None:
    dockerfile = read_dockerfile(context / "Dockerfile")
    build(dockerfile, context, root)
    command = container(dockerfile, root)
    env = dict(pair.split("=") for pair in dockerfile["ENV"].split())
    expect("a new timer's minimum", call(command, "start_timer", {"min_seconds": 60}, env)["min_seconds"], 60)
    check_zones(command, env)
    for number in (signal.SIGINT, signal.SIGTERM):
        check_signal(command, env, number)
    size = sum(file.stat().st_size for file in root.iterdir()) / 2**20
    print(f"a root folder of {size:.1f} MiB serves as a non-root PID 1, in each zone, and ends on each signal")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder))
