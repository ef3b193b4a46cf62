import json
import shutil
import site
import subprocess
import sys
import venv

from helpers import ROOT


def test_the_wheel_installs_elsewhere_and_works_from_an_empty_folder(tmp_path, monkeypatch):
    def run(*arguments):
        done = subprocess.run(list(map(str, arguments)), capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    source, home = tmp_path / "source", tmp_path / "home"
    left_out = shutil.ignore_patterns(".*", "outputs", "build", "*.egg-info", "__pycache__")
    shutil.copytree(ROOT, source, symlinks=True, ignore=left_out)
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", "dist", source)
    shutil.rmtree(source)

    # The dependencies are borrowed, to save a download. The editable install does not come along.
    venv.create(home)
    python, (packages,) = home / "bin/python", home.glob("lib/*/site-packages")
    (wheel,) = tmp_path.glob("dist/*.whl")
    run(
        sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", wheel
    )
    assert {path.name for path in packages.iterdir() if "dist-info" not in path.name} == {"her"}
    (packages / "borrowed.pth").write_text(site.getsitepackages()[0])

    (tmp_path / "empty").mkdir()
    monkeypatch.chdir(tmp_path / "empty")
    assert run(python, "-c", "import her; print(her.__file__)").startswith(str(home))
    her = home / "bin/her"
    run(her, "train", "train.steps=100", "eval.episodes=2", "hydra.run.dir=run")
    run(her, "report", "run", "--out", "report.html")
    assert (
        json.loads(run(her, "eval", "pretrained:reach", "--episodes", 5, "--json"))["success"] == 1
    )
    assert (packages / "her/py.typed").exists()
