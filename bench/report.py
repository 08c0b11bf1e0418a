#!/usr/bin/env python3
"""Prints the times that run.py saved as a Markdown table, and draws them."""

import argparse
import json
import statistics
from importlib import import_module
from pathlib import Path

# Milliseconds, by workload and then by contender.
Times = dict[str, dict[str, float]]
OWN = "gantry "


def speedups(times: Times) -> dict[str, float]:
    """The fastest peer's time over Gantry's on its first device."""
    own = next((who for who in contenders(times) if who.startswith(OWN)), None)
    ratios = {}
    for name, row in times.items():
        peers = [taken for who, taken in row.items() if not who.startswith(OWN)]
        if peers and own in row:
            ratios[name] = min(peers) / row[own]
    return ratios


def contenders(times: Times) -> list[str]:
    fullest_first = sorted(times.values(), key=len, reverse=True)
    return list(dict.fromkeys(who for row in fullest_first for who in row))


def table(times: Times) -> str:
    columns = contenders(times)
    ratios = speedups(times)
    rows = [["Workload", *columns, "Speed-up"], ["---", *["---:"] * (len(columns) + 1)]]
    for name, row in times.items():
        cells = [f"{float(f'{row[who]:.3g}'):g}" if who in row else "-" for who in columns]
        rows.append([name, *cells, f"{ratios[name]:.2f}" if name in ratios else "-"])
    if ratios:
        mean = statistics.geometric_mean(ratios.values())
        rows.append(["Geometric mean", *[""] * len(columns), f"{mean:.2f}"])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def draw(times: Times, file: Path) -> None:
    pyplot = import_module("matplotlib.pyplot")
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "gantry"})
    ratios = dict(sorted(speedups(times).items(), key=lambda item: item[1]))
    figure, axes = pyplot.subplots(figsize=(7, 1 + 0.24 * len(ratios)), layout="constrained")
    bars = axes.barh(list(ratios), [ratio - 1 for ratio in ratios.values()], left=1)
    axes.bar_label(bars, [f"{ratio:.2f}" for ratio in ratios.values()], padding=3)
    axes.axvline(1, color="black", linewidth=1)
    axes.set(
        xscale="log",
        xlabel="Times as fast as the fastest peer",
        xlim=(0.5, 1.6 * max(ratios.values())),
    )
    axes.xaxis.set_major_formatter("{x:g}")
    axes.margins(y=0.01)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(file, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("times", type=Path)
    parser.add_argument("--chart", type=Path, help="an .svg file to write; needs matplotlib")
    arguments = parser.parse_args()
    times = json.loads(arguments.times.read_text())
    print(table(times))
    if arguments.chart:
        draw(times, arguments.chart)


if __name__ == "__main__":
    main()
