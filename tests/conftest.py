import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["PYTHONPATH"] = str(Path(__file__).parent)  # commands find toys.py
os.environ["WANDB_ERROR_REPORTING"] = "false"
os.environ["WANDB_BASE_URL"] = "http://127.0.0.1:9"  # never the hosted service
os.environ.pop("WANDB_API_KEY", None)
os.environ.pop("DISPLAY", None)
# A shell's background job ignores Ctrl-C, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("WANDB_CONFIG_DIR", "WANDB_CACHE_DIR", "WANDB_DATA_DIR", "NETRC"):
        monkeypatch.setenv(name, str(tmp_path / f".{name}"))


@pytest.fixture(scope="session")
def toy_run(tmp_path_factory):
    """A finished run, for tests that only read it."""
    from helpers import TOY, train

    return train(tmp_path_factory.mktemp("toy") / "run", *TOY, "train.steps=600")
