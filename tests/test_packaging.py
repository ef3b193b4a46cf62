import json
import re
import shutil
import site
import subprocess
import sys
import venv
from pathlib import Path

import pytest
from helpers import ROOT

OF_EXTRAS = "onnxscript|minari|tensorboard|wandb_workspaces|hydra_(?!core)"


def run(*arguments, ok=True):
    done = subprocess.run(list(map(str, arguments)), capture_output=True, text=True)
    assert (done.returncode == 0) == ok, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A new environment with the wheel in it, and no extra."""
    scratch = tmp_path_factory.mktemp("wheel")
    source, home, borrowed = scratch / "source", scratch / "home", scratch / "borrowed"
    left_out = shutil.ignore_patterns(".*", "outputs", "build", "*.egg-info", "__pycache__")
    shutil.copytree(ROOT, source, symlinks=True, ignore=left_out)
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", scratch, source)
    shutil.rmtree(source)

    venv.create(home)
    python, (packages,) = home / "bin/python", home.glob("lib/*/site-packages")
    (wheel,) = scratch.glob("*.whl")
    run(
        sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", wheel
    )
    assert {path.name for path in packages.iterdir() if "dist-info" not in path.name} == {"her"}

    # The dependencies are borrowed, to save a download. The editable install does not come along.
    borrowed.mkdir()
    for path in Path(site.getsitepackages()[0]).iterdir():
        if not re.match(OF_EXTRAS, path.name):
            (borrowed / path.name).symlink_to(path)
    (packages / "borrowed.pth").write_text(str(borrowed))
    return home


def test_the_wheel_installs_elsewhere_and_works_from_an_empty_folder(home):
    her, where = home / "bin/her", "import her; print(her.__file__)"
    assert run(home / "bin/python", "-c", where).stdout.startswith(str(home))
    run(her, "train", "train.steps=100", "eval.episodes=2", "hydra.run.dir=run")
    run(her, "report", "run", "--out", "report.html")
    scored = run(her, "eval", "pretrained:reach", "--episodes", 5, "--json")
    assert json.loads(scored.stdout)["success"] == 1
    assert list(home.glob("lib/*/site-packages/her/py.typed"))


def test_a_missing_extra_is_named(home):
    for arguments, extra in {
        "export pretrained:push --out push.onnx": "export",
        "collect scripted:push --out pushes": "demonstrations",
        "train demonstrations.dataset=pushes": "demonstrations",
        "train logger=tensorboard": "tensorboard",
        "dashboard team": "dashboard",
        "train -m hydra/sweeper=search": "search",
        "train -m hydra/launcher=slurm": "slurm",
        "train -m hydra/launcher=submitit_local": "slurm",
        "train -m hydra/launcher=ray_cluster": "ray",
    }.items():
        said = run(home / "bin/her", *arguments.split(), ok=False).stderr
        assert said.endswith(f"pip install '.[{extra}]'\n")
        assert said.count("\n") == 1
