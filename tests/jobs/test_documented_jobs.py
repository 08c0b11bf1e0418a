"""The jobs that docs/jobs.md shows do run."""

import re

import numpy as np
import pytest
from conftest import ROOT

JOBS = re.findall(r"```json\n(.*?)```", (ROOT / "docs/jobs.md").read_text(), re.DOTALL)


@pytest.mark.parametrize("job", JOBS, ids=range(len(JOBS)))
def test_it_runs_and_writes_files(gantry, job):
    (gantry.folder / "plates").mkdir()
    for path in ["plate.npy", "plates/a.npy", "plates/b.npy"]:
        np.save(gantry.folder / path, np.eye(16))
    (gantry.folder / "job.json").write_text(job)
    gantry("run", "job.json", "--device", "cpu", "--out", "results")
    assert len(list(gantry.folder.glob("results/**/*.*"))) >= 2
