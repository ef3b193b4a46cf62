"""Whatever acts in a task: a trained policy, a scripted controller, or a user's function."""

import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from her.envs.base import Array, Observation, Task
from her.envs.scripted import SCRIPTS
from her.envs.spec import Leaf, Spec
from her.errors import HerError


@dataclass(eq=False)
class Behaviour:
    task: Task
    spec: Spec
    origin: dict[str, Any] = field(default_factory=dict, kw_only=True)  # how it was trained

    def __call__(self, observation: Any) -> Any:
        """The action for a Gymnasium observation, or a batch, in the environment's own range."""
        try:
            seen = self.spec.flatten(observation)
        except (KeyError, IndexError, TypeError) as error:
            raise HerError(f"this is not an observation of {self.task.id}: {error!r}") from error
        actions = self.spec.scale(self.act(seen))
        return actions if self.spec.is_batch(observation) else actions[0]

    def reset(self) -> None:
        """Call between episodes. These policies have no memory, so there is nothing to forget."""

    def begin(self, seeds: Sequence[int], steps: int) -> Callable[[Observation], Array]:
        return self.act

    def act(self, seen: Observation) -> Any:
        """Rows of actions in [-1, 1], or of action numbers."""
        raise NotImplementedError

    def require_fit(self, task: Task, spec: Spec) -> None:
        if not self.spec.has_spaces_of(spec):
            raise HerError(
                f"the observations or actions of {task.id} differ from those of {self.task.id},"
                " which this policy is for"
            )


@dataclass(eq=False)
class Scripted(Behaviour):
    name: str

    @classmethod
    def named(cls, name: str) -> "Scripted":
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
