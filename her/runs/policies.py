"""Saves policies, and finds and loads whatever the user calls one."""

import logging
import os
from functools import cache
from importlib import metadata
from pathlib import Path

from her.envs.scripted import SCRIPTS
from her.errors import HerError
from her.networks.behaviour import Behaviour, Scripted
from her.networks.policy import Policy
from her.runs.files import load_tree, save_tree

log = logging.getLogger(__name__)
BUNDLED = Path(__file__).parents[1] / "pretrained"
SIMULATOR = ("mujoco", "gymnasium-robotics")


@cache
def versions() -> dict[str, str]:
    wanted = {"her-robotics", "torch", "numpy", "gymnasium", "hydra-core", *SIMULATOR}
    found = (d for name in sorted(wanted) for d in metadata.distributions(name=name))
    return {distribution.name.replace("_", "-"): distribution.version for distribution in found}


def note_version_drift(recorded: dict[str, str]) -> None:
    for name in SIMULATOR:
        if (then := recorded.get(name)) not in (None, now := versions().get(name)):
            log.warning("Trained with %s %s, and this is %s: results may drift.", name, then, now)


def save_policy(path: Path, policy: Policy) -> None:
    contents = policy.to_dict()
    contents["origin"]["versions"] = versions()
    save_tree(path, "policy", contents)


def find_policy(source: str | os.PathLike[str]) -> Path:
    kind, _, name = str(source).partition(":")
    if kind == "scripted":
        raise HerError(f"{source} has no weights; name a trained policy")
    if kind == "pretrained":
        bundled = {path.stem: path for path in sorted(BUNDLED.glob("*.safetensors"))}
        if name not in bundled:
            raise HerError(f"there is no {source}; choose from {', '.join(bundled)}")
        return bundled[name]
    path = Path(source).expanduser()
    if path.is_dir() and not (path / "policy_best.safetensors").exists():
        raise HerError(f"{path} holds no policy_best.safetensors; name one run's folder")
    return path / "policy_best.safetensors" if path.is_dir() else path


def load_policy(source: str | os.PathLike[str]) -> Behaviour:
    """A run folder's best policy, a policy file, `pretrained:NAME` or `scripted:NAME`."""
    kind, _, name = str(source).partition(":")
    if kind != "scripted":
        return load_network(source)
    if name not in SCRIPTS:
        raise HerError(f"there is no {source}; choose from {', '.join(SCRIPTS)}")
    return Scripted.named(name)


def load_network(source: str | os.PathLike[str]) -> Policy:
    return Policy.from_dict(load_tree(find_policy(source), "policy"))
