"""Asks cargo about a program, and has it built."""

import json
import os
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from targets import Target

CHECKOUT = Path(__file__).resolve().parent.parent
SERVER, HARNESS = "timekeeper-mcp", "timekeeper-conformance"


@dataclass(frozen=True, order=True)
class Crate:
    name: str
    version: str
    description: str
    license: str
    authors: list[str]
    folder: Path


def output(*command: str | Path) -> str:
    return subprocess.run(command, cwd=CHECKOUT, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


@cache
def metadata() -> Any:
    return json.loads(output("cargo", "metadata", "--locked", "--format-version=1"))


def crates() -> list[Crate]:
    return [
        Crate(it["name"], it["version"], it["description"], it["license"], it["authors"], manifest.parent)
        for it in metadata()["packages"]
        for manifest in [Path(it["manifest_path"])]
    ]


def linked_into(program: Crate, target: Target) -> list[Crate]:
    """The other projects' crates whose code may be in the binary."""
    flags = ["--locked", "--edges=normal,no-proc-macro", "--prefix=none"]
    tree = output("cargo", "tree", *flags, "--package", program.name, "--target", target.triple)
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    return sorted(it for it in crates() if (it.name, f"v{it.version}") in linked and it.name not in (SERVER, HARNESS))


def completions(program: Crate) -> dict[str, str]:
    """Each shell's script, by its file's name. An example makes them, so that the programs themselves need not."""
    scripts: dict[str, str] = json.loads(
        output("cargo", "run", "--quiet", "--locked", "--example=completions", program.name)
    )
    return scripts


def build(program: Crate, target: Target) -> Path:
    """One program at a time, or the harness's features would reach the server."""
    settings = {"MACOSX_DEPLOYMENT_TARGET": "11.0", "CARGO_TARGET_AARCH64_UNKNOWN_LINUX_MUSL_LINKER": "rust-lld"}
    if program.name == HARNESS:
        # It spends its time waiting for other programs, so full optimisation would only make the build long.
        quick = {"LTO": "off", "OPT_LEVEL": "1", "CODEGEN_UNITS": "4"}
        settings |= {f"CARGO_PROFILE_RELEASE_{key}": value for key, value in quick.items()}
    # Zig links for macOS without Apple's SDK.
    command = ["cargo", "zigbuild" if target.is_macos else "build", "--locked", "--release"]
    if not Path(output("rustc", "--print=target-libdir", "--target", target.triple).strip()).is_dir():
        output("rustup", "--quiet", "target", "add", target.triple)
    flags = ["--package", program.name, "--target", target.triple]
    subprocess.run(command + flags, cwd=CHECKOUT, env=settings | dict(os.environ), check=True)
    return Path(metadata()["target_directory"], target.triple, "release", target.executable(program.name))
