"""Learns the guide's reaching skill, by hindsight, from the run's own first episodes."""

import dataclasses

import numpy as np

from her.agents.actor_critic import ActorCritic
from her.agents.ddpg import DeterministicActor, LowestCritic
from her.agents.exploration import Guide
from her.agents.workbench import Workbench
from her.data import Episodes
from her.envs.base import Array, Rules, Task
from her.envs.effector import Effector
from her.envs.leaves import Leaf
from her.envs.outcome import Outcome
from her.envs.rules import never
from her.envs.spec import Spec
from her.learner import Learner
from her.networks.inputs import View
from her.replay.buffer import ReplayBuffer
from her.replay.store import Store
from her.settings import AgentSettings, ReplaySettings
from her.state import Stateful

LESSON_STEPS = 600  # reaching is learned by then, and the skill is left as it is
DISCOUNT = 0.5
AGENT = AgentSettings(
    name="ddpg", inputs="offset", mirror=True, width=32, depth=2, layer_norm=True,
    smooth_critic=True, precision="fp32", batch_size=128, discount=DISCOUNT, learning_rate=3e-3,
    settle_updates=None, pessimistic_start=False, target_every=1, target_rate=0.1, actor_every=1,
    action_penalty=0.2, target_actor=False, target_noise=0, average_policy=False, critics=1,
    quantiles=1, dropped_quantiles=0, temperature=1,
)  # fmt: skip
REPLAY = ReplaySettings(
    capacity=None, strategy="future", hindsight_share=0.6, task_goal_share=0, jitter=0,
    nearby_share=0, return_steps=1, moved_share=0, met_weight=1, rewarded_share=None,
    error_priority=0, success_bonus=0,
)  # fmt: skip


class Reaching(Stateful):
    """The same agent and buffer as the task's, on the sub-task "effector to object"."""

    saved = ("learner",)

    def __init__(self, task: Task, spec: Spec, effector: Effector, bench: Workbench) -> None:
        self.effector, self.size = effector, spec.goal_size
        ones = [1.0] * len(effector.actions)
        spec = Spec([Leaf([], [self.size])], [self.size], spec.horizon, [-1.0] * len(ones), ones)
        bench = dataclasses.replace(bench, settings=AGENT)
        agent = ActorCritic(task, spec, View("offset"), bench, DeterministicActor, LowestCritic())
        store = Store(spec, 2 * LESSON_STEPS, Outcome(Rules(self.reward, never)))
        replay = ReplayBuffer(store, REPLAY, DISCOUNT, bench.rng)
        self.learner = Learner(agent, replay, updates_per_step=1, warmup_steps=0)

    def reward(self, achieved: Array, desired: Array, info: Array) -> Array:
        """Minus the distance, which points the way from afar as a sparse reward would not."""
        distance: Array = np.linalg.norm(achieved - desired, axis=-1) / self.effector.near
        return -distance

    def observe(self, episodes: Episodes) -> None:
        if self.learner.steps >= LESSON_STEPS:
            return
        position = self.effector.position(episodes.observation, self.size)
        goal, info = episodes.achieved_goal, episodes.info[..., :0]
        lesson = episodes._replace(
            observation=position,
            achieved_goal=position,
            desired_goal=goal,
            action=episodes.action[..., self.effector.actions],
            reward=self.reward(position[:, 1:], goal[:, :-1], info),
            terminated=np.zeros_like(episodes.terminated),
            info=info,
        )
        self.learner.store(lesson)
        while self.learner.owed:
            self.learner.update()

    def guide(self) -> Guide | None:
        agent = self.learner.agent
        return Guide(agent.policy(), self.effector) if agent.updates else None
