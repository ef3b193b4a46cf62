"""How training episodes depart from the policy: noise, random actions, a guide, nearer goals."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from her.envs.base import Act, Array, Last, Observation
from her.envs.effector import Effector
from her.networks.behaviour import Behaviour
from her.networks.policy import Policy
from her.settings import ExplorationSettings


@dataclass
class Guide:
    """A learned reaching skill, which brings the effector to the object."""

    skill: Policy
    effector: Effector

    def steer(self, seen: Observation, actions: Array, wanted: Array, noise: Array) -> None:
        """Overrides the effector's part of the `wanted` rows, unless it is already there."""
        position = self.effector.position(seen.observation, seen.achieved_goal.shape[1])
        away = np.linalg.norm(seen.achieved_goal - position, axis=1) > self.effector.near
        reaching = self.skill.act(Observation(position, position, seen.achieved_goal))
        entries = self.effector.actions
        steered = reaching + noise[:, entries]
        actions[:, entries] = np.where((wanted & away)[:, None], steered, actions[:, entries])


def practice_goal(start: Array, goal: Array, reach: float) -> Array:
    """A goal `reach` of the way from where the episode starts to the task's own."""
    return goal if reach == 1 else start + np.float32(reach) * (goal - start)


@dataclass
class Explorer:
    """Each episode's randomness comes from its seed alone, so workers cannot change it."""

    policy: Policy
    settings: ExplorationSettings
    step: int  # environment steps so far, which drive the schedules
    warming_up: bool = False
    guide: Guide | None = None
    goal_reach: float = 1.0
    expert: Behaviour | None = None
    expert_share: float = 0.0

    @property
    def noise(self) -> float:
        return self._scheduled(self.settings.noise, self.settings.final_noise)

    @property
    def random_share(self) -> float:
        share = self._scheduled(self.settings.random_share, self.settings.final_random_share)
        return 1.0 if self.warming_up else share

    def begin(self, seeds: Sequence[int], steps: int) -> Act:
        draws = np.stack([self._draw(seed, steps) for seed in seeds], axis=2)
        spec, each_step = self.policy.spec, zip(*draws, strict=True)
        starts: list[Array] = []
        own = self.policy.begin(seeds, steps)
        expert = self.expert.begin(seeds, steps) if self.expert and self.expert_share else None

        def act(seen: Observation, last: Last) -> Array:
            normal, uniform, random_coin, guide_coin, expert_coin = next(each_step)
            starts[:] = starts or [seen.achieved_goal]
            goal = practice_goal(starts[0], seen.desired_goal, self.goal_reach)
            actions: Array = own(seen._replace(desired_goal=goal), last, noise=normal)
            is_random = random_coin[:, :1] < self.random_share
            if spec.discrete:
                actions = np.where(is_random, (uniform * spec.choices).astype(int), actions)
            else:
                actions = np.where(is_random, 2 * uniform - 1, actions + self.noise * normal)
            if self.guide:
                wanted = guide_coin[:, 0] < (self.settings.guide_share or 0)
                self.guide.steer(seen, actions, wanted, self.noise * normal)
            if expert:
                shown = expert(seen._replace(desired_goal=goal), last)
                actions = np.where(expert_coin[:, :1] < self.expert_share, shown, actions)
            return actions if spec.discrete else actions.clip(-1, 1)

        return act

    def _draw(self, seed: int, steps: int) -> Array:
        """[5, steps, action size]: unit noise, random actions, and three coins."""
        rng, shape = np.random.default_rng([seed, 1]), (steps, self.policy.spec.action_size)
        normal, uniform = rng.standard_normal(shape), rng.random((4, *shape))
        if self.settings.noise_kind == "ornstein_uhlenbeck":
            keep = 1 - self.settings.noise_pull
            for t in range(1, steps):  # scaled so that the spread stays 1
                normal[t] = keep * normal[t - 1] + np.sqrt(1 - keep**2) * normal[t]
        held = np.arange(steps) // self.settings.hold_steps * self.settings.hold_steps
        return np.stack([normal[held], uniform[0, held], uniform[1, held], *uniform[2:]])

    def _scheduled(self, start: float, final: float | None) -> float:
        done = min(1.0, self.step / self.settings.decay_steps)
        return start if final is None else start + done * (final - start)
