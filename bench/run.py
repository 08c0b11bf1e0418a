#!/usr/bin/env python3
"""Times Gantry beside other array libraries on the same programs, and checks that they agree.

Everything is first compiled and run once, several at a time. Then each is timed with the machine
to itself. Answers are held against those of the first peer. Exits 1 if any differs or fails.
"""

import argparse
import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import report
import suite
from peers import PEERS, Peer, PeerJob

Sample = dict[str, suite.Array]

PEER_ENVIRONMENT = {
    # Several workers share the GPU and the cores.
    "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
    "TORCHINDUCTOR_COMPILE_THREADS": "1",
    # Reusing freed memory spares the peers most of their page faults.
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_TRIM_THRESHOLD_": str(2**34),
}
OWN_ENVIRONMENT = dict(os.environ)


def sampled(arrays: dict[str, Any]) -> Sample:
    """About a million elements of each array, evenly spaced."""
    return {name: np.array(np.ravel(a)[:: a.size >> 20 | 1]) for name, a in arrays.items()}


def largest_error(got: Sample, wanted: Sample) -> float:
    errors = []
    for name, array in wanted.items():
        exact = array.astype(np.float64)
        errors.append(np.linalg.norm(got[name] - exact) / (np.linalg.norm(exact) or 1))
    return float(np.max(errors))


def call(*command: object, environment: dict[str, str] | None = None) -> str:
    done = subprocess.run(
        [str(word) for word in command], capture_output=True, text=True, env=environment
    )
    if done.returncode != 0:
        raise RuntimeError(done.stderr.strip())
    return done.stdout


class Gantry:
    def __init__(self, executable: Path, device: str) -> None:
        self.executable = executable
        self.device = device

    def call(self, command: str, job: Path, *more: object) -> str:
        return call(
            self.executable,
            command,
            job,
            "--device",
            self.device,
            *more,
            environment=OWN_ENVIRONMENT,
        )

    def run(self, job: Path, folder: str) -> None:
        self.call("run", job, "--out", folder)

    def prepare(self, job: Path) -> Sample:
        with tempfile.TemporaryDirectory() as folder:
            self.run(job, folder)
            return sampled({file.stem: np.load(file, "r") for file in Path(folder).iterdir()})

    def median_ms(self, job: Path) -> float:
        return float(json.loads(self.call("bench", job, "--json"))["median_ms"])


@cache
def worker_peer(name: str, on_gpu: bool) -> Peer:
    return PEERS[name](on_gpu)


@cache
def worker_job(name: str, on_gpu: bool, job: Path) -> PeerJob:
    return PeerJob(worker_peer(name, on_gpu), job)


def work(name: str, on_gpu: bool, job: Path, timed: bool) -> Any:
    try:
        prepared = worker_job(name, on_gpu, job)
        return prepared.median_ms() if timed else sampled(prepared.run())
    except Exception as error:  # The libraries' own exceptions may not survive pickling.
        raise RuntimeError(f"{type(error).__name__}: {error}") from None
    finally:
        worker_peer(name, on_gpu).release_memory()


class Workers:
    """A peer in processes of its own, each of which keeps the jobs that it has compiled."""

    def __init__(self, name: str, on_gpu: bool, jobs: list[Path], count: int) -> None:
        self.name = name
        self.on_gpu = on_gpu
        pools = [ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) for _ in range(count)]
        self.pool_of = {job: pools[index % count] for index, job in enumerate(jobs)}

    def submit(self, job: Path, timed: bool) -> Any:
        return self.pool_of[job].submit(work, self.name, self.on_gpu, job, timed).result()

    def run(self, job: Path, folder: str) -> None:
        script = Path(__file__).with_name("peers.py")
        call(sys.executable, script, self.name, "gpu" if self.on_gpu else "cpu", job, folder)

    def prepare(self, job: Path) -> Sample:
        return dict(self.submit(job, timed=False))

    def median_ms(self, job: Path) -> float:
        return float(self.submit(job, timed=True))


Contender = Gantry | Workers


def whole_process_ms(contender: Contender, job: Path) -> float:
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        contender.run(job, folder)
        return 1000 * (time.perf_counter() - start)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("workloads", nargs="*", metavar="WORKLOAD", help="default: all")
    add("--gantry", type=Path, default=Path(__file__).parents[1] / "build/bin/gantry")
    add("--devices", nargs="+", default=["cpu"], help="peers use the GPU unless the first is a CPU")
    add("--peers", nargs="+", default=["numpy"], choices=PEERS)
    add("--size", default="medium", choices=suite.SIZES)
    add("--whole", action="store_true", help="time whole processes, from start to files on disk")
    add("--jobs", type=int, default=os.cpu_count(), help="how many compile at once")
    add("--save", type=Path, help="a JSON file for report.py")
    arguments = parser.parse_args()
    if unknown := set(arguments.workloads) - set(suite.WORKLOADS):
        parser.error(f"no workload {min(unknown)}; choose from {', '.join(suite.WORKLOADS)}")
    return arguments


def contenders_for(arguments: argparse.Namespace, jobs: list[Path]) -> dict[str, Contender]:
    on_gpu = "cpu" not in arguments.devices[0]
    shares = {"torch": 2, "jax": 5}  # Of the cores: these two are slow to compile.
    peers = {
        name: Workers(name, on_gpu, jobs, max(arguments.jobs // shares.get(name, 16), 1))
        for name in arguments.peers
    }
    own = {report.OWN + device: Gantry(arguments.gantry, device) for device in arguments.devices}
    return {**peers, **own}


def compare(arguments: argparse.Namespace, scratch: Path) -> tuple[report.Times, list[str]]:
    names = arguments.workloads or list(suite.WORKLOADS)
    jobs = {name: scratch / name / "job.json" for name in names}
    contenders = contenders_for(arguments, list(jobs.values()))
    problems = []

    def attempt(name: str, who: str, action: Callable[[Path], Any]) -> Any:
        try:
            return action(jobs[name])
        except (RuntimeError, OSError) as error:
            problems.append(f"{name} on {who}: {str(error)[:500]}")
            return None

    with ThreadPoolExecutor(arguments.jobs) as threads:
        written = threads.map(
            lambda name: suite.write_job(name, arguments.size, scratch / name), names
        )
        tolerances = dict(zip(names, written, strict=True))
    # A thread that waits for a worker takes no core, so each contender has threads of its own.
    queues = {
        who: ThreadPoolExecutor(len(names) if who in PEERS else max(arguments.jobs // 8, 1))
        for who in contenders
    }
    pending = {
        (name, who): queues[who].submit(attempt, name, who, contender.prepare)
        for name in names
        for who, contender in contenders.items()
    }
    samples = {key: future.result() for key, future in pending.items()}

    times: report.Times = {name: {} for name in names}
    for (name, who), sample in samples.items():
        wanted = samples[name, arguments.peers[0]]
        if sample is None or wanted is None:
            continue
        if not (error := largest_error(sample, wanted)) <= tolerances[name]:
            problems.append(f"{name} on {who}: off by {error:.2g}")
            continue
        contender = contenders[who]
        measure = partial(whole_process_ms, contender) if arguments.whole else contender.median_ms
        if (taken := attempt(name, who, measure)) is not None:
            times[name][who] = taken
            print(f"{name} on {who}: {taken:.3f} ms", file=sys.stderr)
    return times, problems


def main() -> int:
    arguments = parse_arguments()
    os.environ.update(PEER_ENVIRONMENT)
    with tempfile.TemporaryDirectory() as scratch:
        times, problems = compare(arguments, Path(scratch))
    if arguments.save:
        arguments.save.write_text(json.dumps(times, indent=2))
    print(report.table(times), *problems, sep="\n", flush=True)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
