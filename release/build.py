# /// script
# requires-python = ">=3.11.4"
# dependencies = ["cargo-zigbuild==0.24.1", "wheel==0.48.0", "ziglang==0.17.1"]
# ///
"""Builds the server and the harness, and packs each as an archive, a wheel and npm packages, and the server as an MCP
Bundle too. It publishes nothing.

Run it with `uv run release/build.py`, on x86-64 Linux with rustup and npm. The Windows target also needs MinGW's
linker (Debian's gcc-mingw-w64-x86-64-win32).
"""

import argparse
import hashlib
from pathlib import Path

import cargo
import pack
from notices import notices
from targets import TARGETS


def main() -> None:
    triples = [target.triple for target in TARGETS]
    names = [cargo.SERVER, cargo.HARNESS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", action="append", choices=names, help="may be repeated (default: both)")
    parser.add_argument("--target", action="append", choices=triples, help="may be repeated (default: all)")
    parser.add_argument("--out", type=Path, default=cargo.CHECKOUT / "target/dist", help="default: target/dist")
    arguments = parser.parse_args()
    out: Path = arguments.out.resolve()
    out.mkdir(parents=True, exist_ok=True)

    crates = {crate.name: crate for crate in cargo.crates()}
    for program in (crates[name] for name in arguments.program or names):
        pack.npm_launcher(program, out)
        for target in (it for it in TARGETS if it.triple in (arguments.target or triples)):
            licences: pack.Files = {"LICENSE": cargo.CHECKOUT / "LICENSE", "NOTICES.txt": notices(program, target)}
            binary = cargo.build(program, target)
            for form in (pack.archive, pack.wheel, pack.npm_binary):
                form(program, target, binary, licences, out)
            if program.name == cargo.SERVER:
                pack.bundle(program, target, binary, licences, out)

    packages = sorted(out.glob("timekeeper*"))
    sums = (f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n" for file in packages)
    (out / "SHA256SUMS").write_text("".join(sums))
    print(f"{len(packages)} packages and their SHA256SUMS are in {out}")


if __name__ == "__main__":
    main()
