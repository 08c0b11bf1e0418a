"""Runs clang-tidy in parallel over the compile commands of the host and of each plugin.

Usage: tidy.py CLANG_TIDY [PATH...]
"""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"


def parts_of(file: Path) -> list[Path]:
    """The sources that a unity batch includes; any other file is its own."""
    if file.parent.name != "Unity":
        return [file]
    return [Path(path) for path in re.findall(r'#include "(.*)"', file.read_text())]


def sources(wanted: list[Path]) -> dict[Path, Path]:
    """Each source file once, with the build folder that knows how to compile it."""
    found: dict[Path, Path] = {}
    for folder in [BUILD, *sorted(BUILD.glob("plugins/*"))]:
        database = folder / "compile_commands.json"
        for entry in json.loads(database.read_text()) if database.exists() else []:
            file = Path(entry["directory"], entry["file"]).resolve()
            # clang-tidy does not understand nvcc's flags.
            readable = "nvcc" not in entry["command"].split(" -", 1)[0]
            own = [part for part in parts_of(file) if not part.is_relative_to(BUILD)]
            if readable and any(part.is_relative_to(path) for part in own for path in wanted):
                found.setdefault(file, folder)
    return found


def main() -> int:
    tidy, *paths = sys.argv[1:]
    files = sources([Path(path).resolve() for path in paths] or [ROOT])
    if not files:
        sys.exit("clang-tidy has nothing to check; run scripts/build first")

    def is_clean(file: Path) -> bool:
        command = [tidy, "--quiet", "-p", str(files[file]), str(file)]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            print(done.stdout or done.stderr, flush=True)
        return done.returncode == 0

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        clean = sum(pool.map(is_clean, files))
    print(f"clang-tidy: {clean} of {len(files)} files are clean")
    return int(clean < len(files))


if __name__ == "__main__":
    sys.exit(main())
