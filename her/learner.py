"""An agent and its replay buffer, updated a set number of times for each environment step."""

from her.agents.core import Agent
from her.data import Episodes
from her.replay.buffer import ReplayBuffer
from her.replay.demonstrations import WithDemonstrations
from her.state import Stateful

ROWS_AT_ONCE = 8192  # sampled and encoded in one call; more would fall out of the cache


class Learner(Stateful):
    saved = ("agent", "replay", "steps", "diagnostics")

    def __init__(
        self,
        agent: Agent,
        replay: ReplayBuffer | WithDemonstrations,
        updates_per_step: float,
        warmup_steps: int,
    ) -> None:
        self.agent, self.replay = agent, replay
        self.updates_per_step, self.warmup_steps = updates_per_step, warmup_steps
        self.steps = 0
        self.diagnostics: dict[str, float] = {}

    def store(self, episodes: Episodes) -> None:
        self.replay.add(episodes)
        self.steps += episodes.steps

    @property
    def owed(self) -> int:
        """Updates that are due and not yet made."""
        due = round(max(0, self.steps - self.warmup_steps) * self.updates_per_step)
        return self.agent.imitation.updates + due - self.agent.updates

    def update(self) -> None:
        """Makes some of the updates owed: a fraction of a second's work."""
        size = self.agent.settings.batch_size
        at_once = 1 if self.agent.perception else max(1, ROWS_AT_ONCE // size)
        batch = self.replay.sample(size * min(self.owed, at_once))
        errors, diagnostics = self.agent.learn(batch)
        self.replay.note_errors(batch.row, errors)
        self.diagnostics |= diagnostics
