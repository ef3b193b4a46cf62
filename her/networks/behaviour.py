"""Whatever acts in a task: a trained policy, a scripted controller, or a user's function."""

import pkgutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from her.envs.base import Act, Array, Last, Observation, Task
from her.envs.leaves import Leaf, columns
from her.envs.scripted import SCRIPTS
from her.envs.spec import Spec
from her.errors import HerError


@dataclass(eq=False)
class Behaviour:
    task: Task
    spec: Spec
    origin: dict[str, Any] = field(default_factory=dict, kw_only=True)  # how it was trained

    def __post_init__(self) -> None:
        self.reset()

    def __call__(self, observation: Any, reward: Any = None) -> Any:
        """The action for a Gymnasium observation, or a batch, in the environment's own range.

        `reward` is what the last step gave, for a policy that was trained to see it.
        """
        try:
            seen = self.spec.flatten(observation, sensed_only=True)
        except (KeyError, IndexError, TypeError) as error:
            raise HerError(f"this is not an observation of {self.task.id}: {error!r}") from error
        actions = self.spec.scale(self._go_on(seen, reward) if self.remembers else self.act(seen))
        return actions if self.spec.is_batch(observation) else actions[0]

    def reset(self) -> None:
        """Call between episodes, so that a policy with memory forgets the last one."""
        self._episode: tuple[Act, Last] | None = None

    @property
    def remembers(self) -> bool:
        return False

    @property
    def reads_reward(self) -> bool:
        return False

    def begin(self, seeds: Sequence[int], steps: int) -> Act:
        return lambda seen, last: self.act(seen)

    def act(self, seen: Observation) -> Any:
        """Rows of actions in [-1, 1], or of action numbers, as at the start of an episode."""
        raise NotImplementedError

    def fitted(self, task: Task, spec: Spec) -> Behaviour:
        """Itself, or a form of it that acts in a task which observes more."""
        if self.spec.has_spaces_of(spec):
            return self
        if spec.offers(self.spec):
            return Guest(task, spec, self, origin=self.origin)
        raise HerError(
            f"the observations or actions of {task.name} differ from those of {self.task.name},"
            " which this policy is for"
        )

    def _go_on(self, seen: Observation, reward: Any) -> Array:
        rows = len(seen.observation)
        act, last = self._episode or (
            self.begin(range(rows), self.spec.horizon),
            Last.none(rows, self.spec.action_size),
        )
        if len(last.action) != rows:
            raise HerError(
                f"this policy remembers {len(last.action)} episodes and was given {rows};"
                " call policy.reset() first"
            )
        if self.reads_reward and self._episode:
            if reward is None:
                raise HerError(
                    "this policy sees the last reward: call policy(observation, reward=...),"
                    " or policy.reset() before a new episode"
                )
            last = last._replace(reward=np.full(rows, reward, np.float32))
        actions = act(seen, last)
        self._episode = act, Last(actions.astype(np.float32), last.reward, np.ones(rows, "f"))
        return actions


@dataclass(eq=False)
class Guest(Behaviour):
    """Reads only the entries that it knows, as a state policy does in a camera task."""

    own: Behaviour

    def begin(self, seeds: Sequence[int], steps: int) -> Act:
        act = self.own.begin(seeds, steps)
        return lambda seen, last: act(self._narrowed(seen), last)

    def act(self, seen: Observation) -> Any:
        return self.own.act(self._narrowed(seen))

    def _narrowed(self, seen: Observation) -> Observation:
        places, rows = columns(self.spec.observation), seen.observation
        parts = [rows[:, places[leaf.name]] for leaf in self.own.spec.observation]
        return seen._replace(observation=np.concatenate([rows[:, :0], *parts], axis=1))


@dataclass(eq=False)
class Scripted(Behaviour):
    name: str

    @classmethod
    def named(cls, name: str) -> Scripted:
        task_id, size, _ = SCRIPTS[name]
        spec = Spec([Leaf(["observation"], [size])], [3], 50, [-1.0] * 4, [1.0] * 4)
        return cls(Task(name, task_id), spec, name)

    def act(self, seen: Observation) -> Array:
        return SCRIPTS[self.name].act(seen).astype(np.float32)


@dataclass(eq=False)
class Function(Behaviour):
    """`module:function`, from one Gymnasium observation to one action. Workers import it anew."""

    name: str

    def act(self, seen: Observation) -> Array:
        from her.envs.gym import find_own_modules  # a loaded policy needs no Gymnasium

        find_own_modules()
        try:
            function = pkgutil.resolve_name(self.name)
            rows = range(len(seen.observation))
            return self.spec.unscale([function(self.spec.unflatten(seen, row)) for row in rows])
        except Exception as error:
            raise HerError(f"demonstrations.expert={self.name} failed: {error!r}") from error
