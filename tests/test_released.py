"""Files that a release wrote open in every later one. Never regenerate `released/`."""

import json
import shutil

import numpy as np
import pytest
from helpers import ROOT, metrics, summary

import her
from her.report.runs import Run
from her.resume import resume_run
from her.runs.files import FORMAT

FORMATS = [ROOT / f"tests/released/format{number}" for number in range(1, FORMAT + 1)]


@pytest.mark.parametrize("released", FORMATS, ids=lambda path: path.name)
def test_a_released_run_reports_acts_and_resumes(tmp_path, released):
    run = shutil.copytree(released, tmp_path / "run")
    before, recorded = metrics(run), json.loads((run / "acted.json").read_text())
    assert Run.read(run).status == "finished"
    action = her.load_policy(run)(recorded["observation"])
    np.testing.assert_allclose(action, recorded["action"], atol=1e-5)
    resume_run(run, ["train.steps=200"], cores=1)
    assert metrics(run)[: len(before) - 1] == before[:-1]
    assert (summary(run)["steps"], summary(run)["updates"]) == (200, 100)
