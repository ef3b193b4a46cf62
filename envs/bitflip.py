"""The bit-flipping task of the HER paper (Andrychowicz et al. 2017), vectorised."""

from collections.abc import Sequence

import numpy as np

from her.envs.base import Array, Observation, Rules, Step
from her.envs.leaves import Leaf
from her.envs.spec import Spec
from her.errors import HerError

MOST_BITS = 1000


def matches(achieved: Array, desired: Array, info: Array) -> Array:
    equal: Array = (achieved == desired).all(axis=1)
    return equal


def reward(achieved: Array, desired: Array, info: Array) -> Array:
    return matches(achieved, desired, info).astype(np.float32) - 1


class BitFlip:
    """Each action flips one bit. An episode ends at the goal, or after as many steps as bits."""

    width = 256
    rules = Rules(reward, matches)

    def __init__(self, bits: int) -> None:
        if not 1 <= bits <= MOST_BITS:
            raise HerError(f"env.bits must be from 1 to {MOST_BITS:,}, not {bits}")
        self.bits = bits
        self.spec = Spec([Leaf(["observation"], [bits])], [bits], bits, [0], [bits - 1], True)

    def reset(self, seeds: Sequence[int]) -> Observation:
        self.state, self.goal = np.stack([self._start(seed) for seed in seeds], axis=1)
        self.steps = 0
        return Observation(self.state.copy(), self.state.copy(), self.goal)

    def step(self, episodes: Array, actions: Array) -> Step:
        flipped = episodes, actions[:, 0].astype(int)
        self.state[flipped] = 1 - self.state[flipped]
        self.steps += 1
        state, goal, info = self.state[episodes], self.goal[episodes], np.zeros((len(episodes), 0))
        solved = matches(state, goal, info)
        truncated = np.full(len(episodes), self.steps >= self.bits)
        seen = Observation(state, state, goal)
        return Step(seen, reward(state, goal, info), solved, truncated, solved, info)

    def _start(self, seed: int) -> Array:
        rng = np.random.default_rng(seed)
        while True:
            state, goal = pair = rng.integers(2, size=(2, self.bits))
            if (state != goal).any():
                return pair.astype(np.float32)
