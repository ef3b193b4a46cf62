"""What a run is shown: demonstrations, and an expert. It keeps a copy, so that it can resume."""

import logging
from dataclasses import dataclass
from pathlib import Path

from her.envs.catalogue import make_envs
from her.envs.checks import Findings
from her.envs.outcome import Outcome
from her.errors import HerError
from her.fit import require_memory
from her.networks.behaviour import Behaviour, Function
from her.networks.policy import Policy
from her.replay.store import Store
from her.runs.checkpoint import Checkpoint
from her.runs.datasets import read_dataset
from her.runs.policies import load_policy, save_policy
from her.settings import Settings, is_function

log = logging.getLogger(__name__)


@dataclass
class Teaching:
    demonstrations: Store | None = None
    expert: Behaviour | None = None

    @classmethod
    def gather(cls, settings: Settings, findings: Findings, kept: Path) -> Teaching:
        return cls(_demonstrations(settings, findings, kept), _expert(settings, findings, kept))

    def keep(self, kept: Path) -> None:
        if self.demonstrations and not (copy := Checkpoint(kept / "demonstrations")).read():
            kept.mkdir(exist_ok=True)
            size = len(self.demonstrations.rows.table)
            copy.save({"size": size, "store": self.demonstrations.state_dict()})
        if isinstance(self.expert, Policy):
            kept.mkdir(exist_ok=True)
            save_policy(kept / "expert.safetensors", self.expert)


def _demonstrations(settings: Settings, findings: Findings, kept: Path) -> Store | None:
    if not (name := settings.demonstrations.dataset):
        return None
    spec, outcome, copy = (
        findings.spec,
        Outcome(findings.rules),
        Checkpoint(kept / "demonstrations"),
    )
    if saved := copy.read():
        store = Store(spec, saved["size"], outcome)
        store.load_state_dict(copy.fill(saved, {"store": store.state_dict()})["store"])
        return store
    try:
        size, episodes = read_dataset(name, settings.env, spec)
        require_memory("it", size, spec)
        store = Store(spec, size, outcome)
        for episode in episodes:
            store.add(episode)
    except Exception as error:  # Minari and h5py raise many kinds for a damaged file
        raise HerError(f"demonstrations.dataset={name}: {str(error) or repr(error)}") from error
    log.info("Read %s steps of demonstrations, beside the budget.", f"{len(store.steps):,}")
    return store


def _expert(settings: Settings, findings: Findings, kept: Path) -> Behaviour | None:
    if not (name := settings.demonstrations.expert):
        return None
    if is_function(name):
        function = Function(settings.env, findings.spec, name)
        function.act(make_envs(settings.env, findings.spec).reset([0]))  # fail before training
        return function
    copy = kept / "expert.safetensors"
    try:
        expert = load_policy(copy if copy.exists() else name)
        expert.fitted(settings.env, findings.spec)
        if settings.demonstrations.advice_weight and (expert.remembers or expert.spec.pictures):
            raise HerError("advice needs one that acts on the state alone, without memory")
    except HerError as error:
        raise HerError(f"demonstrations.expert: {error}") from error
    return expert
