"""`her eval`: scores a policy on the unmodified environment."""

import json as json_module

import joblib

from her.evaluation import score
from her.runs.policies import load_policy
from her.simulators import Simulators


def main(policy: str, overrides: list[str], episodes: int, seed: int, json: bool) -> None:
    loaded = load_policy(policy)
    with Simulators(loaded.task, loaded.spec, 1) as simulators:
        print(json_module.dumps(score(simulators.start(loaded, range(seed, seed + episodes), spare=0).result())))
