"""From Gymnasium's spaces to a `Spec`."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium import spaces

from her.envs.base import Task
from her.envs.gym import Env
from her.envs.leaves import SMALLEST_SIDE, Leaf, Picture
from her.envs.spec import GOAL_KEYS, Spec
from her.errors import HerError

LARGEST_OBSERVATION = 10_000
MOST_PIXEL_VALUES = 2_000_000


def spec_of_spaces(task: Task, space: spaces.Space[Any], actions: spaces.Space[Any]) -> Spec:
    """With a horizon of 0."""
    goal_shape = None
    leaves = list(_leaves(task, space, []))
    if isinstance(space, spaces.Dict) and "desired_goal" in space.spaces:
        goal_shape = list(space["desired_goal"].shape or ())
        # A task may observe nothing but its achieved goal.
        others = [leaf for leaf in leaves if leaf.path[0] not in GOAL_KEYS]
        leaves = others or [Leaf(["achieved_goal"], goal_shape)]
    pictures = [leaf for leaf in leaves if isinstance(leaf, Picture)]
    leaves = [leaf for leaf in leaves if leaf not in pictures]
    if isinstance(actions, spaces.Discrete):
        first = int(actions.start)
        low, high = [first], [first + int(actions.n) - 1]
    elif isinstance(actions, spaces.Box):
        low, high = actions.low.tolist(), actions.high.tolist()
    else:
        raise HerError(f"actions of {actions} are not supported; use a Box or a Discrete space")
    return Spec(
        leaves, goal_shape, 0, low, high, isinstance(actions, spaces.Discrete), [], pictures
    )


def hide(task: Task, spec: Spec) -> None:
    """Marks the entries that the actor may not read, and moves them to the end."""
    leaves = spec.observation
    for name in task.hidden + ["observation"] * bool(task.camera):
        if not (named := [leaf for leaf in leaves if f"{leaf.name}.".startswith(f"{name}.")]):
            known = ", ".join(leaf.name for leaf in leaves if leaf.name) or "none"
            raise HerError(f"env.hidden names {name}; the entries that can be hidden are: {known}")
        for leaf in named:
            leaf.hidden = True
    if not spec.pictures and all(leaf.hidden for leaf in leaves):
        raise HerError("env.hidden leaves the actor nothing to see")
    leaves.sort(key=lambda leaf: leaf.hidden)


def _leaves(task: Task, space: spaces.Space[Any], path: list[str | int]) -> Iterator[Leaf]:
    if isinstance(space, spaces.Dict | spaces.Tuple):
        parts = space.spaces.items() if isinstance(space, spaces.Dict) else enumerate(space.spaces)
        for key, inner in parts:
            yield from _leaves(task, inner, [*path, key])
    elif isinstance(space, spaces.Discrete):
        yield Leaf(path, [], [int(space.start) + value for value in range(space.n)])
    elif isinstance(space, spaces.Box | spaces.MultiBinary | spaces.MultiDiscrete):
        shape = [int(length) for length in space.shape]
        if task.pictures and Picture.could_be(shape) and not set(path[:1]) & set(GOAL_KEYS):
            yield Picture(path, shape, dtype="uint8" if space.dtype == np.uint8 else "float16")
        else:
            yield Leaf(path, shape)
    else:
        raise HerError(f"observations of {space} are not supported; wrap them into a Box")


def space_faults(task: Task, env: Env) -> Iterator[str]:
    space, actions = env.observation_space, env.action_space
    leaves = list(_leaves(task, space, []))
    pictures = [leaf for leaf in leaves if isinstance(leaf, Picture)]
    if (size := sum(leaf.size for leaf in leaves if leaf not in pictures)) > LARGEST_OBSERVATION:
        yield (
            f"an observation has {size:,} values; the limit is {LARGEST_OBSERVATION:,}, beside"
            f" pictures (at least {SMALLEST_SIDE} by {SMALLEST_SIDE}, with up to 4 channels)"
        )
    if (size := sum(math.prod(picture.shape) for picture in pictures)) > MOST_PIXEL_VALUES:
        yield f"its pictures have {size:,} values; the limit is {MOST_PIXEL_VALUES:,}: shrink them"
    keys = set(space.spaces) if isinstance(space, spaces.Dict) else set()
    has_reward_rule = env.has_wrapper_attr("compute_reward")
    if keys & set(GOAL_KEYS) or (keys and has_reward_rule):
        assert isinstance(space, spaces.Dict)
        if missing := [key for key in GOAL_KEYS if key not in keys]:
            yield f"the observation lacks {' and '.join(missing)}; add it to the Dict space"
        elif len(shapes := {space[key].shape for key in GOAL_KEYS}) > 1 or None in shapes:
            yield "achieved_goal and desired_goal must be arrays of one shape"
        if not has_reward_rule:
            yield "goals cannot be relabelled; add compute_reward(achieved, desired, info)"
    if isinstance(actions, spaces.Box) and not actions.is_bounded():
        yield "its actions are unbounded; give the Box a finite low and high"
