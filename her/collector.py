"""Gathers training episodes, one round ahead of the learner."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from her.agents.curriculum import Curriculum
from her.agents.exploration import Explorer
from her.data import Episodes
from her.envs.base import GoalRule, is_met
from her.networks.behaviour import Behaviour
from her.networks.coasting import Coasting
from her.networks.policy import Policy
from her.reaching import Reaching
from her.rollout import Takes
from her.seeds import Stream, episode_seeds
from her.settings import ExplorationSettings, TrainSettings
from her.simulators import Playing, Simulators
from her.state import Stateful

RECENT_EPISODES = 100


class Expert(NamedTuple):
    behaviour: Behaviour
    share: float
    steps: int

    def share_at(self, step: int) -> float:
        return self.share * max(0.0, 1 - step / self.steps)


def settled(episodes: Episodes, coasting: Coasting, reward: GoalRule) -> Episodes:
    """As if the object were at rest already, wherever it still slides."""
    rows = np.concatenate  # of all episodes together
    rest = coasting.rest(rows(episodes.observation), rows(episodes.achieved_goal))
    rest = rest.reshape(episodes.achieved_goal.shape)
    met = is_met(
        reward, rows(rest[:, 1:]), rows(episodes.desired_goal[:, :-1]), rows(episodes.info)
    )
    success = np.where(met.reshape(episodes.success.shape), 1, episodes.success)
    return episodes._replace(achieved_goal=rest, success=success)


class Collector(Stateful):
    """A round is played while the learner works on the one before, by the policy from before
    that work. The lag is fixed, so a run does not depend on timing or on the number of workers.
    """

    saved = ("rounds", "steps", "recent", "reaching", "curriculum")

    def __init__(
        self,
        simulators: Simulators,
        policy: Policy,
        train: TrainSettings,
        exploration: ExplorationSettings,
        seed: int,
        reaching: Reaching | None,
        curriculum: Curriculum | None,
        expert: Expert | None,
        reward: GoalRule,
    ) -> None:
        self.simulators, self.policy, self.seed = simulators, policy, seed
        self.train, self.exploration, self.reward = train, exploration, reward
        self.reaching, self.curriculum, self.expert = reaching, curriculum, expert
        self.rounds = self.steps = 0
        self.recent = np.zeros((0, 2))  # the success and return of the latest episodes
        self.playing: Playing | None = None

    def next_round(self, policy: Policy) -> Episodes:
        """The round under way. `policy` starts on the one after it."""
        if not self.rounds:
            self.policy = policy  # it may have copied demonstrations by now
        episodes = (self.playing or self._start()).result()
        self.rounds, self.steps, self.policy = self.rounds + 1, self.steps + episodes.steps, policy
        coasting = policy.view.coasting
        judged = settled(episodes, coasting, self.reward) if coasting else episodes
        results = np.stack([judged.final_success, judged.returns], axis=1)
        self.recent = np.concatenate([self.recent, results])[-RECENT_EPISODES:]
        if self.reaching:
            self.reaching.observe(episodes)
        if self.curriculum:
            self.curriculum.observe(judged)
        self.playing = self._start()
        return episodes

    def metrics(self) -> dict[str, float]:
        explorer = self._explorer()
        success, return_ = self.recent.T
        metrics = {"train/return": return_.mean(), "explore/random_share": explorer.random_share}
        if not np.isnan(success).all():
            metrics["train/success"] = (success == 1).mean()
        if not self.policy.spec.discrete:
            metrics["explore/noise"] = explorer.noise
        if self.curriculum:
            metrics["explore/goal_reach"] = explorer.goal_reach
        if self.expert:
            metrics["explore/expert_share"] = explorer.expert_share
        return {name: float(value) for name, value in metrics.items()}

    def _explorer(self) -> Explorer:
        guided = self.steps < (self.exploration.guide_steps or np.inf)
        return Explorer(
            self.policy,
            self.exploration,
            self.steps,
            warming_up=self.steps < self.train.warmup_steps,
            guide=self.reaching.guide() if self.reaching and guided else None,
            goal_reach=self.curriculum.reach if self.curriculum else 1.0,
            expert=self.expert.behaviour if self.expert else None,
            expert_share=self.expert.share_at(self.steps) if self.expert else 0.0,
        )

    def _start(self) -> Playing:
        seeds = episode_seeds(self.seed, Stream.TRAINING, self.rounds, self.train.round_episodes)
        takes = Takes(self.train.episode_steps, self.train.patience, keep_pictures=True)
        return self.simulators.start(self._explorer(), seeds, takes)

    def state_dict(self) -> dict[str, Any]:
        return {**super().state_dict(), "policy": self.policy.to_dict()}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        super().load_state_dict(state)
        self.policy = Policy.from_dict(state["policy"])
