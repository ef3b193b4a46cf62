from importlib.util import find_spec

import gymnasium
import numpy as np
import pytest
from helpers import point, prepared, random_episodes

from her import HerError
from her.envs.base import Task
from her.envs.catalogue import inspect_task
from her.envs.gym import make_env
from her.envs.outcome import Outcome

needs_panda = pytest.mark.skipif(not find_spec("panda_gym"), reason="needs the benchmark extra")


def task(id_, **kwargs):
    return Task("task", id_, kwargs)


@pytest.mark.parametrize(
    ("faulty", "message"),
    [
        (point("missing_key"), "lacks achieved_goal"),
        (point("unbounded"), "unbounded"),
        (point("unseeded"), r"super\(\).reset\(seed=seed\)"),
        (point("not_a_number"), "NaN"),
        (point("ignores_arguments"), "compute_reward gives a met goal and a distant one the same"),
        (point("extra_term"), r"step\(\) gave a reward of .* where compute_reward gives"),
        (point("raise"), "the arm fell off"),
        (task("toys:Endless-v0"), "no time limit"),
        (task("Nothing-v0"), "env.id=Nothing-v0"),
        (task("absent_module:Thing-v0"), "absent_module"),
        (task("Pendulum-v1", colour=1), "env.kwargs.*colour"),
    ],
)
def test_a_fault_is_named(faulty, message):
    with pytest.raises(HerError, match=message):
        inspect_task(faulty)


@pytest.mark.parametrize(
    "sound",
    [
        *map(point, ["", "one_row", "wrong_in_batches", "asymmetric", "reads_info", "nested"]),
        task("FetchPushDense-v4"),
        task("HandManipulatePen-v1"),
        task("HandReach-v3"),
        task("PointMaze_UMaze-v3", continuing_task=False),
        task("PointMaze_UMazeDense-v3", reset_target=True),
        pytest.param(task("panda_gym:PandaPush-v3"), marks=needs_panda),
        task("highway_env:parking-v0"),
    ],
    ids=lambda sound: f"{sound.id}{sound.kwargs}",
)
def test_relabelled_outcomes_match_the_environment_row_by_row(sound):
    spec, rules, has_success, *_ = inspect_task(sound)
    steps = random_episodes(sound, spec, 4, 10).after
    achieved, desired = steps.observation.achieved_goal, steps.observation.desired_goal
    goals = np.where(np.arange(len(achieved))[:, None] % 2, achieved, desired)
    rewards, ended = Outcome(rules)(achieved, goals, steps.info)
    env = make_env(sound).unwrapped
    infos = [{"effort": row.sum()} for row in steps.info]
    rows = list(zip(achieved.astype(float), goals.astype(float), infos, strict=True))
    assert rewards == pytest.approx([float(env.compute_reward(*row)) for row in rows], abs=1e-4)
    assert len(set(rewards)) > 1
    assert has_success
    if hasattr(env, "compute_terminated"):
        assert ended.tolist() == [env.compute_terminated(*row) for row in rows]


def test_a_crash_keeps_its_penalty_under_any_goal_and_success_follows_the_goal():
    spec, rules, *_ = inspect_task(point("cliff"))
    episodes, outcome = random_episodes(point("cliff"), spec, 200), Outcome(rules)
    steps = episodes.after
    penalty, failed = outcome.remainder(episodes.before.desired_goal, steps)
    crashed = abs(steps.observation.achieved_goal[:, 0]) > 1.1
    assert crashed.any()
    assert (steps.terminated & ~crashed).any()
    assert (failed == crashed).all()
    assert (penalty == -5 * crashed).all()
    achieved = steps.observation.achieved_goal
    assert outcome(achieved, achieved, steps.info)[1].all()
    assert not outcome(achieved, achieved + 1, steps.info)[1].any()


@pytest.mark.parametrize(
    ("overrides", "bonus"),
    [
        ("env.id=highway_env:parking-v0", 0.6),
        ("env.id=highway_env:parking-v0 recipe=paper", 0),
        ("env.id=PointMaze_UMazeDense-v3", 0),  # it has compute_terminated
        ("env.id=toys:Point-v0 +env.kwargs.quirk=ends", 0),  # its reward is sparse
    ],
)
def test_success_earns_a_bonus_only_under_a_dense_reward_that_it_alone_can_end(overrides, bonus):
    settings = prepared("env=gym", *overrides.split())[0]
    assert settings.replay.success_bonus == pytest.approx(bonus, abs=0.05)


@pytest.mark.parametrize(
    ("id_", "found"),
    [
        ("FetchPush-v4", True),
        ("FetchPickAndPlace-v4", True),
        ("FetchSlide-v4", True),
        pytest.param("panda_gym:PandaPush-v3", True, marks=needs_panda),
        ("FetchReach-v4", False),
        ("PointMaze_UMaze-v3", False),
        ("Pendulum-v1", False),
    ],
)
def test_the_gripper_is_found_only_where_there_is_an_object_to_move(id_, found):
    effector = inspect_task(task(id_)).effector
    assert (effector and (effector.start, effector.actions)) == ((0, [0, 1, 2]) if found else None)


def test_episodes_are_those_of_the_stock_environment_whatever_ran_before():
    spec = inspect_task(task("FetchPush-v4")).spec
    episodes = random_episodes(task("FetchPush-v4"), spec, 7)  # the 7th reuses a simulator
    env = gymnasium.make("FetchPush-v4")
    seen = [env.reset(seed=6)[0], *(env.step(action)[0] for action in episodes.action[6])]
    assert (np.float32([one["observation"] for one in seen]) == episodes.observation[6]).all()
    assert not episodes.terminated.any()


def test_reused_arrays_nested_observations_and_lopsided_actions():
    nested = random_episodes(point("nested"), inspect_task(point("nested")).spec, 1)
    lopsided = random_episodes(point("lopsided"), inspect_task(point("lopsided")).spec, 1)
    assert np.diff(lopsided.observation[0], axis=0) == pytest.approx(
        0.2 * lopsided.action[0], abs=1e-6
    )
    assert nested.observation[0, 3] == pytest.approx(
        [*lopsided.observation[0, 3], 3, 4, 0, 1, 0], abs=1e-6
    )


def test_bit_flipping_flips_one_bit_and_ends_at_the_goal():
    bits = Task("bitflip", "BitFlip-3", bits=3)
    episodes = random_episodes(bits, inspect_task(bits).spec, 300)
    before, after = episodes.before, episodes.after
    flipped = before.observation != after.observation.observation
    assert (flipped == np.eye(3)[episodes.action[episodes.taken][:, 0].astype(int)]).all()
    solved = (after.observation.achieved_goal == before.desired_goal).all(axis=1)
    assert (after.terminated == solved).all()
    assert (after.reward == solved - 1.0).all()
    assert set(episodes.length) == {1, 2, 3}
