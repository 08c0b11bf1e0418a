"""Runs clang-tidy in parallel over the compile commands of the host and of each plugin.

Usage: tidy.py CLANG_TIDY [PATH...]
"""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"


def sources(wanted: list[Path]) -> dict[Path, Path]:
    """Each source file once, with the build folder that knows how to compile it."""
    found: dict[Path, Path] = {}
    for folder in [BUILD, *sorted(BUILD.glob("plugins/*"))]:
        database = folder / "compile_commands.json"
        for entry in json.loads(database.read_text()) if database.exists() else []:
            file = Path(entry["directory"], entry["file"]).resolve()
            # clang-tidy does not understand nvcc's flags.
            readable = "nvcc" not in entry["command"].split(" -", 1)[0]
            if (
                readable
                and not file.is_relative_to(BUILD)
                and any(map(file.is_relative_to, wanted))
            ):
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
