"""The containers that pass between the simulator, the replay buffer and the agent."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from her.envs.base import NO_PICTURE, Array, Last, Observation, Step


class Episodes(NamedTuple):
    """Whole episodes, padded with zeros to one length T."""

    observation: Array  # [episodes, T + 1, observation size]
    achieved_goal: Array  # [episodes, T + 1, goal size]
    desired_goal: Array  # [episodes, T + 1, goal size]
    action: Array  # [episodes, T, action size]: in [-1, 1], or a discrete action's number
    reward: Array  # [episodes, T]
    terminated: Array  # [episodes, T]
    success: Array  # [episodes, T]: 0 or 1; NaN where the task does not define it
    info: Array  # [episodes, T, info size]
    length: Array  # [episodes]
    picture: Array = NO_PICTURE  # [observations, bytes]: too large to pad; empty unless kept

    @classmethod
    def join(cls, parts: Sequence[Episodes]) -> Episodes:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def split(self) -> Iterator[Episodes]:
        """Each episode alone, without its padding."""
        pictures = np.split(self.picture, np.cumsum(self.length + 1))
        for index, length in enumerate(self.length):
            seen = (values[index, None, : length + 1] for values in self[:3])
            steps = (values[index, None, :length] for values in self[3:-2])
            yield Episodes._make([*seen, *steps, length[None], pictures[index]])

    @property
    def steps(self) -> int:
        return int(self.length.sum())

    @property
    def taken(self) -> Array:
        """[episodes, T]: which steps are real and not padding."""
        taken: Array = np.arange(self.reward.shape[1]) < self.length[:, None]
        return taken

    @property
    def returns(self) -> Array:
        returns: Array = self.reward.sum(axis=1, dtype=np.float64)
        return returns

    @property
    def final_success(self) -> Array:
        success: Array = self.success[np.arange(len(self.length)), self.length - 1]
        return success

    @property
    def first(self) -> Observation:
        return Observation(*(values[:, 0] for values in self[:3]))

    @property
    def last(self) -> Observation:
        every = np.arange(len(self.length))
        return Observation(*(values[every, self.length] for values in self[:3]))

    @property
    def before(self) -> Observation:
        """The observation before each real step."""
        return Observation(*(values[:, :-1][self.taken] for values in self[:3]))

    @property
    def after(self) -> Step:
        """What each real step returned."""
        taken = self.taken
        seen = Observation(*(values[:, 1:][taken] for values in self[:3]))
        terminated = self.terminated[taken]
        truncated = (np.arange(1, taken.shape[1] + 1) == self.length[:, None])[taken] & ~terminated
        return Step(
            seen, self.reward[taken], terminated, truncated, self.success[taken], self.info[taken]
        )


class Recalled(NamedTuple):
    """What an encoder reads. Rows are [sequences, length, history], flattened; oldest first."""

    seen: Observation
    last: Last
    sequences: int
    length: int  # consecutive steps in a sequence; 1 without an LSTM
    at: Array  # for each row of a batch, its place among the [sequences, length]


class Batch(NamedTuple):
    """Relabelled transitions of one or more steps."""

    before: Observation
    action: Array  # [rows, action size]
    reward: Array  # [rows]: the discounted sum over the steps
    discount: Array  # [rows]: the weight of the value of `after`; 0 if the episode terminated
    after: Observation
    weight: Array  # [rows]: corrects the bias of prioritised sampling
    row: Array  # [rows]: where the buffer holds each transition
    steps: Array  # [rows]: from `before` to `after`
    exemplary: Array  # [rows]: whether a demonstrator took this action for this very goal
    reward_range: tuple[float, float]  # the lowest and highest single reward among the rows
    recalled: tuple[Recalled, Recalled] | None = None  # of `before` and of `after`
