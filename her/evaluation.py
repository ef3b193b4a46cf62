"""Scores frozen policies while training goes on, and keeps the best."""

import dataclasses
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from her.data import Episodes
from her.networks.policy import Policy
from her.runs.folder import RunFolder
from her.seeds import Stream, episode_seeds
from her.settings import EvalSettings
from her.simulators import Playing, Simulators
from her.state import Stateful

CONFIRMING_EPISODES = 100
type Record = dict[str, Any]
type Valuation = Callable[[Episodes], float]


def score(episodes: Episodes) -> dict[str, float]:
    """Success means at the last step. It is left out where the task does not define it."""
    scores = {"return": episodes.returns.mean(), "return_std": episodes.returns.std()}
    if not np.isnan(episodes.final_success).all():
        scores["success"] = (episodes.final_success == 1).mean()
        scores["success_any_step"] = (episodes.success == 1).any(axis=1).mean()
    return {name: float(value) for name, value in scores.items()}


class _Pending(NamedTuple):
    record: Record
    policy: Policy
    mean_value: Valuation | None
    playing: Playing | None


class Evaluator(Stateful):
    """Writes one line of metrics for each evaluation, once its episodes are in."""

    saved = ("best_score", "best_policy", "confirmed")

    def __init__(
        self,
        settings: EvalSettings,
        stop_at: float | None,
        seed: int,
        simulators: Simulators,
        folder: RunFolder,
    ) -> None:
        self.settings, self.stop_at, self.seed = settings, stop_at, seed
        self.simulators, self.folder = simulators, folder
        self.best_score: float | None = None
        self.best_policy: dict[str, Any] | None = None
        self.pending: _Pending | None = None
        self.confirmed = 0.0  # the success on the last set of confirming episodes

    @property
    def solved(self) -> bool:
        return self.stop_at is not None and self.confirmed >= self.stop_at

    def start(self, record: Record, policy: Policy, mean_value: Valuation | None) -> None:
        self.finish()
        policy = dataclasses.replace(policy, origin={"steps": record["step"]})
        playing = None
        if self.settings.episodes:
            playing = self._play(policy, Stream.EVALUATION, record["step"], self.settings.episodes)
        self.pending = _Pending(record, policy, mean_value, playing)
        if self.stop_at:  # where the run ends must not depend on how fast the workers are
            self.finish()

    def poll(self) -> None:
        if self.pending and (not self.pending.playing or self.pending.playing.done()):
            self.finish()

    def finish(self) -> None:
        if not self.pending:
            return
        (record, policy, mean_value, playing), self.pending = self.pending, None
        if playing:
            episodes = playing.result()
            record |= {f"eval/{name}": value for name, value in score(episodes).items()}
            if mean_value:
                record["eval/q"] = mean_value(episodes)
        if self.stop_at and record["eval/success"] >= self.stop_at:
            count = max(CONFIRMING_EPISODES, self.settings.episodes)
            further = self._play(policy, Stream.CONFIRMATION, record["step"], count).result()
            record["eval/confirmed_success"] = self.confirmed = score(further)["success"]

        # Among equal successes the later policy wins: a few episodes cannot tell them apart.
        result = (
            record["eval/success"] if "eval/success" in record else record.get("eval/return", 0)
        )
        self.folder.save_policy("latest", policy)
        if self.solved or self.best_score is None or result >= self.best_score:
            self.best_score, self.best_policy = result, policy.to_dict()
            self.folder.save_policy("best", policy)
        self.folder.record(record, policy)

    def _play(self, policy: Policy, stream: Stream, step: int, count: int) -> Playing:
        seeds = episode_seeds(self.seed, stream, step, count)
        return self.simulators.start(policy, seeds, spare=0 if self.stop_at else 1)
