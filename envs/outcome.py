"""Reward and termination under any goal, kept honest against what the task really gave."""

import numpy as np

from her.envs.base import Array, Rules, Step
from her.errors import HerError
from her.state import Stateful


class Outcome(Stateful):
    """Splits what happens into a part that follows the goal and a part that does not.

    A crash, and its penalty, would have happened under any goal. So would everything in a task
    without goals.
    """

    saved = ("ending_reward",)

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        # For a task without compute_terminated: the lowest reward at which success ended it.
        self.ending_reward: float | None = None

    def reward(self, achieved: Array, desired: Array, info: Array) -> Array:
        return self.rules.reward(achieved, desired, info).astype(np.float32)

    def __call__(self, achieved: Array, desired: Array, info: Array) -> tuple[Array, Array]:
        """The reward and the termination that follow from the goal."""
        reward = self.reward(achieved, desired, info)
        if self.rules.terminated:
            return reward, self.rules.terminated(achieved, desired, info).astype(bool)
        return reward, reward >= (np.inf if self.ending_reward is None else self.ending_reward)

    def remainder(self, pursued: Array, steps: Step) -> tuple[Array, Array]:
        """The reward and the termination that the `pursued` goals do not explain."""
        achieved, shown = steps.observation.achieved_goal, steps.observation.desired_goal
        if not achieved.shape[1]:
            return steps.reward, steps.terminated
        reward, ended = self(achieved, pursued, steps.info)
        succeeded = steps.terminated & (steps.success == 1)
        if not self.rules.terminated and succeeded.any():
            self.ending_reward = float(reward[succeeded | ended].min())
        failed = steps.terminated & ~ended & ~succeeded

        def explains(goals: Array) -> Array:
            return np.isclose(self.reward(achieved, goals, steps.info), steps.reward, 1e-3, 1e-4)

        # A goal may change mid-episode, and float32 may round a position across the tolerance.
        nudge = 1e-4 * (pursued - achieved)
        # A penalty on the last step is a crash; a bonus there would belong to the goal.
        explained = explains(pursued) | (steps.terminated & (steps.reward < reward))
        for goals in () if explained.all() else (shown, pursued + nudge, pursued - nudge):
            explained |= explains(goals)
        if not explained.all():
            row = np.argmin(explained)
            raise HerError(
                f"step() gave a reward of {steps.reward[row]:.4g} where compute_reward gives"
                f" {reward[row]:.4g}, so goals cannot be relabelled.\nReturn compute_reward's"
                " value from step(), and pass any other term to it through info."
            )
        return np.where(failed, steps.reward - reward, 0), failed
