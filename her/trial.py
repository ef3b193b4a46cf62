"""A saved policy, put to work on its task or on a changed one."""

import dataclasses
import math
from collections.abc import Iterator, Sequence

import joblib

from her.config import override_task
from her.data import Episodes
from her.envs.catalogue import describe_task
from her.networks.behaviour import Behaviour
from her.rollout import Takes
from her.runs.policies import load_policy, note_version_drift
from her.runs.terminal import log_to_terminal
from her.simulators import Simulators

STEPS_AT_ONCE, BYTES_AT_ONCE = 50_000, 100_000_000  # bound the memory of a long evaluation
STEPS_FOR_A_WORKER = 1000  # fewer would take less time than starting one


def open_policy(source: str, overrides: Sequence[str]) -> Behaviour:
    log_to_terminal()
    policy = load_policy(source)
    task = override_task(policy.task, overrides)
    note_version_drift(policy.origin.get("versions", {}))
    spec = describe_task(task)
    policy = policy.fitted(task, spec)
    task.knowledge = policy.task.knowledge  # the policy's inputs are built on it
    return dataclasses.replace(policy, task=task, spec=spec)


def play_seeds(
    policy: Behaviour, seeds: Sequence[int], keep_pictures: bool = False
) -> Iterator[Episodes]:
    """One episode for each seed, in order, on all cores."""
    horizon = policy.spec.horizon
    cores = min(joblib.cpu_count(), math.ceil(len(seeds) * horizon / STEPS_FOR_A_WORKER))
    step_bytes = 4 * policy.spec.observation_size + keep_pictures * policy.spec.picture_size
    count = max(cores, min(STEPS_AT_ONCE, BYTES_AT_ONCE // max(1, step_bytes)) // horizon)
    takes = Takes(keep_pictures=keep_pictures)
    with Simulators(policy.task, policy.spec, cores) as simulators:
        for start in range(0, len(seeds), count):
            yield simulators.start(policy, seeds[start : start + count], takes, spare=0).result()
