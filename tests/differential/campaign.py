"""Holds Gantry against NumPy on many random programs, and cuts each mismatch down to a small one.

PYTHONPATH=tests python -m differential.campaign --count 20000 --targets cpu cpu-unfused interpreter
"""

import argparse
import dataclasses
import os
import sys
import time
from multiprocessing import Pool

from differential.oracle import TARGETS, mismatches, run_numpy
from differential.random_programs import random_program


def smaller_programs(program):
    if len(program.outputs) > 1:
        yield from (dataclasses.replace(program, outputs=[name]) for name in program.outputs)
    lines = program.text.split("\n")
    for first, line in reversed(list(enumerate(lines))):
        depth, end = len(line) - len(line.lstrip()), first + 1
        while end < len(lines) and lines[end].startswith(" " * (depth + 1)):
            end += 1
        # Without its counter, a `while` might never end.
        if not line.endswith("+= 1") or "[" in line:
            yield dataclasses.replace(program, text="\n".join(lines[:first] + lines[end:]))


def is_valid(program):
    try:
        variables, _ = run_numpy(program.text, program.inputs)
    except Exception:
        return False
    return all(name in variables for name in program.outputs)


def reduced(program, problem, target):
    for smaller in smaller_programs(program):
        if is_valid(smaller) and (found := mismatches([smaller], target)):
            return reduced(*found[0], target)
    return program, problem


def check_batch(task):
    seeds, options = task
    programs = [p for p in map(random_program, seeds) if p.input_size() <= options.most_elements]
    reports = []
    for name in options.targets if programs else []:
        target = dataclasses.replace(TARGETS[name], wrapper=tuple(options.wrapper.split()))
        for program, problem in mismatches(programs, target):
            if options.reduce:
                program, problem = reduced(program, problem, target)
            used = {
                n: f"{a.dtype}{a.shape}" for n, a in program.inputs.items() if n in program.text
            }
            reports.append(f"# {name}: {problem}\n# {used}\n{program.text}\n")
    return len(programs), reports


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--targets", nargs="+", choices=TARGETS, default=["cpu"])
    parser.add_argument("--batch", type=int, default=10, help="programs to a process")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--seconds", type=float, default=float("inf"), help="stop after this long")
    parser.add_argument(
        "--most-elements", type=float, default=float("inf"), help="skip programs with larger inputs"
    )
    parser.add_argument("--wrapper", default="", help="such as compute-sanitizer, with its flags")
    parser.add_argument("--reduce", action=argparse.BooleanOptionalAction, default=True)
    options = parser.parse_args()

    seeds = range(options.first, options.first + options.count)
    tasks = [(seeds[k : k + options.batch], options) for k in range(0, len(seeds), options.batch)]
    deadline = time.monotonic() + options.seconds
    checked = failed = 0
    with Pool(options.jobs) as pool:
        for count, reports in pool.imap_unordered(check_batch, tasks):
            checked, failed = checked + count, failed + len(reports)
            for report in reports:
                print(report, flush=True)
            if time.monotonic() > deadline:
                break
    print(f"{checked} programs on {', '.join(options.targets)}: {failed} mismatches")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
