"""Runs a job on another array library, as an expert would.

As a script, `peers.py PEER cpu|gpu JOB FOLDER` runs it once and writes its outputs.
"""

import json
import statistics
import sys
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy
from staging import Stage, State, stages

Program = Callable[[State], State]


class Peer:
    """NumPy, and the base of the others."""

    module = "numpy"
    special = "scipy.special"

    def __init__(self, on_gpu: bool) -> None:
        self.on_gpu = on_gpu
        self.np: Any = import_module(self.module)

    def scope(self, source: str) -> State:
        erf = import_module(self.special).erf if "erf" in source else None
        return {"np": self.np, "erf": erf, "assign": self.assign, "astype": self.astype}

    @staticmethod
    def assign(array: Any, where: Any, value: Any) -> Any:
        array[where] = value
        return array

    @staticmethod
    def astype(array: Any, dtype: Any) -> Any:
        return array.astype(dtype)

    def upload(self, array: Any) -> Any:
        return self.np.asarray(array)

    def download(self, array: Any) -> Any:
        return numpy.asarray(array)

    def wait(self, arrays: State) -> None:
        pass

    def repeat(self, stage: Stage, state: State) -> State:
        for _ in range(stage.repeats or 1):
            state = state | stage.function(*(state[name] for name in stage.reads))
        return state

    def build(self, parts: list[Stage], outputs: list[str]) -> Program:
        def program(state: State) -> State:
            for stage in parts:
                state = self.repeat(stage, state)
            return {name: state[name] for name in outputs}

        return program

    def ready(self, program: Program, inputs: State) -> Callable[[], Callable[[], State]]:
        """Returns a function that makes fresh inputs, and returns the run to be timed."""

        def refresh() -> Callable[[], State]:
            fresh = {name: array.copy() for name, array in inputs.items()}
            self.wait(fresh)
            return lambda: program(fresh)

        return refresh

    def release_memory(self) -> None:
        pass


class CuPy(Peer):
    module = "cupy"
    special = "cupyx.scipy.special"

    def download(self, array: Any) -> Any:
        return array.get()

    def wait(self, arrays: State) -> None:
        self.np.cuda.runtime.deviceSynchronize()

    def release_memory(self) -> None:
        self.np.get_default_memory_pool().free_all_blocks()


class Jax(Peer):
    """The whole program is one compiled function, with its loops inside."""

    module = "jax.numpy"
    special = "jax.scipy.special"

    def __init__(self, on_gpu: bool) -> None:
        self.jax = import_module("jax")
        self.jax.config.update("jax_platforms", "cuda" if on_gpu else "cpu")
        self.jax.config.update("jax_enable_x64", True)
        self.jax.config.update("jax_default_matmul_precision", "highest")
        super().__init__(on_gpu)
        bincount = self.np.bincount
        self.np = Namespace(
            self.np,
            bincount=lambda x, weights=None, *, minlength: bincount(x, weights, length=minlength),
        )

    @staticmethod
    def assign(array: Any, where: Any, value: Any) -> Any:
        return array.at[where].set(value)

    def wait(self, arrays: State) -> None:
        self.jax.block_until_ready(arrays)

    def repeat(self, stage: Stage, state: State) -> State:
        def step(_: Any, carried: State) -> State:
            return stage.function(*((state | carried)[name] for name in stage.reads))

        if stage.repeats is None:
            return state | step(0, {})
        start = {name: state[name] for name in stage.writes}
        return state | dict(self.jax.lax.fori_loop(0, stage.repeats, step, start))

    def build(self, parts: list[Stage], outputs: list[str]) -> Program:
        compiled: Program = self.jax.jit(super().build(parts, outputs))
        return compiled


class Torch(Peer):
    """Each stage is compiled, and on a GPU the whole run is replayed as one CUDA graph."""

    module = "torch"
    special = "torch.special"

    def __init__(self, on_gpu: bool) -> None:
        super().__init__(on_gpu)
        torch = self.torch = self.np
        # It counts all stages of all workloads as versions of one function.
        import_module("torch._dynamo.config").recompile_limit = 256  # type: ignore[attr-defined]

        def bincount(keys: Any, weights: Any = None, *, minlength: int) -> Any:
            weights = torch.ones_like(keys) if weights is None else weights
            return weights.new_zeros(minlength).index_add_(0, keys, weights)

        self.np = Namespace(
            torch,
            min=torch.amin,
            max=torch.amax,
            maximum=torch.clamp_min,
            sort=torch.msort,
            bincount=bincount,
        )

    @staticmethod
    def assign(array: Any, where: Any, value: Any) -> Any:
        # A view of the same array may not be assigned as it is.
        array[where] = value if isinstance(value, int | float) else value.clone()
        return array

    @staticmethod
    def astype(array: Any, dtype: Any) -> Any:
        return array.to(dtype)

    def upload(self, array: Any) -> Any:
        return self.torch.from_numpy(array).to("cuda" if self.on_gpu else "cpu")

    def download(self, array: Any) -> Any:
        return array.cpu().numpy()

    def wait(self, arrays: State) -> None:
        if self.on_gpu:
            self.torch.cuda.synchronize()

    def build(self, parts: list[Stage], outputs: list[str]) -> Program:
        for stage in parts:
            stage.function = self.torch.compile(stage.function, fullgraph=True, dynamic=False)
        return super().build(parts, outputs)

    def ready(self, program: Program, inputs: State) -> Callable[[], Callable[[], State]]:
        held = {name: array.clone() for name, array in inputs.items()}
        if self.on_gpu:
            graph = self.torch.cuda.CUDAGraph()
            with self.torch.cuda.graph(graph):
                results = program(held)

        def refresh() -> Callable[[], State]:
            for name, array in inputs.items():
                held[name].copy_(array)
            self.wait(held)
            return lambda: (graph.replay() or results) if self.on_gpu else program(held)

        return refresh

    def release_memory(self) -> None:
        self.torch.cuda.empty_cache()


class Namespace:
    """A module with some of its functions replaced."""

    def __init__(self, module: Any, **replaced: Any) -> None:
        vars(self).update(
            {name: each for name, each in vars(module).items() if name[0] != "_"}, **replaced
        )


PEERS = {"numpy": Peer, "cupy": CuPy, "jax": Jax, "torch": Torch}


class PeerJob:
    def __init__(self, peer: Peer, job_file: Path) -> None:
        job = json.loads(job_file.read_text())
        source = (job_file.parent / job["program"]).read_text()
        outputs = list(job["outputs"])
        self.peer = peer
        self.files = {name: job_file.parent / path for name, path in job["inputs"].items()}
        self.program = peer.build(
            stages(source, job["params"] | peer.scope(source), outputs), outputs
        )

    def inputs(self) -> State:
        return {name: self.peer.upload(numpy.load(path, "c")) for name, path in self.files.items()}

    def run(self) -> State:
        return {
            name: self.peer.download(each) for name, each in self.program(self.inputs()).items()
        }

    def median_ms(self) -> float:
        refresh = self.peer.ready(self.program, self.inputs())
        times: list[float] = []
        while len(times) < 3 or (len(times) < 11 and sum(times) < 0.3):
            run = refresh()
            start = time.perf_counter()
            self.peer.wait(run())
            times.append(time.perf_counter() - start)
        return 1000 * statistics.median(times)


def main(peer: str, place: str, job_file: str, folder: str) -> None:
    Path(folder).mkdir(exist_ok=True)
    for name, array in PeerJob(PEERS[peer](place == "gpu"), Path(job_file)).run().items():
        numpy.save(Path(folder) / f"{name}.npy", array)


if __name__ == "__main__":
    main(*sys.argv[1:])
