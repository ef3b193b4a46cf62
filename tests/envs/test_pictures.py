import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from helpers import WATCHED, prepared
from hypothesis import given
from hypothesis import strategies as st

import her
from her.envs import camera
from her.envs.base import Camera, Task
from her.envs.checks import describe
from her.envs.fetch import mark_goal
from her.envs.gym import make_env
from her.envs.marker import shows_goal
from her.envs.spaces import spec_of_spaces

TASK = Task("any", "any")


def test_a_camera_changes_nothing_and_never_draws_the_goal():
    stock = gymnasium.make("gymnasium_robotics:FetchPush-v4")
    one, other = (make_env(Task("", "FetchPush-v4", camera=Camera(sensors=[2]))) for _ in "ab")
    first = [env.reset(seed=3)[0] for env in (stock, one, other)][1]
    other.unwrapped.goal = one.unwrapped.goal + np.array([0.1, -0.1, 0])
    for action in np.random.default_rng(0).uniform(-1, 1, (10, 4)):
        plain, seen, elsewhere = (env.step(action)[0] for env in (stock, one, other))
        np.testing.assert_equal({key: seen[key] for key in plain}, plain)
        np.testing.assert_equal(seen["camera"], elsewhere["camera"])
    assert one.observation_space.contains(seen)
    assert seen["sensors"] == plain["observation"][2]
    assert (seen["camera"] != first["camera"]).mean() > 0.02


def test_the_block_is_drawn_where_it_lies_and_depths_are_in_metres():
    env = make_env(Task("", "FetchPush-v4", camera=Camera(depth=True)))
    found = []
    for seed in range(12):
        seen = env.reset(seed=seed)[0]
        red, green = seen["camera"][..., 0].astype(int), seen["camera"][..., 1]
        if (block := red > green + np.float32(60)).sum() > 15:
            found.append([*seen["achieved_goal"][:2], np.nonzero(block)[1].mean()])
            found[-1].append(seen["depth"][block].mean())
    x, y, column, depth = np.transpose(found)
    assert len(x) >= 10
    assert np.corrcoef(y, column)[0, 1] > 0.97
    assert np.polyfit(x, depth, 1)[0] == pytest.approx(-np.cos(np.radians(30)), abs=0.1)


@given(
    st.sampled_from([(16, 20), (16, 20, 1), (20, 16, 3), (4, 16, 20)]),
    st.sampled_from([np.uint8, np.uint16, np.float32, np.float64]),
)
def test_pictures_of_any_layout_come_back_from_their_bytes(shape, dtype):
    space = spaces.Tuple([spaces.Box(0, 255, shape, dtype), spaces.Discrete(3)])
    spec = spec_of_spaces(TASK, space, spaces.Discrete(2))
    pixels = np.random.default_rng(0).integers(256, size=(5, *shape)).astype(dtype)
    seen = spec.flatten((np.asfortranarray(pixels), np.arange(5) % 3))
    assert seen.picture.nbytes == pixels.size * (1 if dtype == np.uint8 else 2)
    np.testing.assert_equal(spec.unflatten(seen, 4), (pixels[4], 1))
    channels_last = (
        np.moveaxis(pixels, 1, 3) if shape[0] == 4 else pixels.reshape(5, *shape[:2], -1)
    )
    np.testing.assert_equal(spec.pixels(seen.picture), [channels_last])


@pytest.mark.parametrize("shape", [(5, 5), (400,), (1024, 3), (10, 10, 4), (16, 16, 16)])
def test_tables_are_not_pictures(shape):
    assert not spec_of_spaces(TASK, spaces.Box(0, 1, shape), spaces.Discrete(2)).pictures


def test_a_picture_that_shows_its_goal_is_never_relabelled():
    marked = *WATCHED, "+env.kwargs.marked=true"
    with pytest.raises(her.HerError, match="pictures show its goal"):
        prepared(*marked)
    assert prepared(*marked, "replay.strategy=none")[1].shows_goal
    assert not prepared(*WATCHED)[1].shows_goal


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ([*WATCHED, "env.hidden=[observation.speed]"], "can be hidden are: observation.battery"),
        (["env=gym", "env.id=FetchReach-v4", "env.hidden=[observation]"], "nothing to see"),
        (["env=reach_camera", "env.id=Pendulum-v1"], "for the Fetch tasks"),
        (["env=slide", "+env.camera.size=32"], "no env.camera"),
        (["env=bitflip", "+env.knowledge.gripper=0"], "no env.knowledge"),
        (["env=bitflip", "+env.knowledge={gripper:0}"], "env.knowledge needs goals"),
        (["env=reach_camera", "env.camera.size=5"], "env.camera.size must be from 16"),
        (["env=reach_camera", "env.camera.sensors=[10]"], "outside the 10 observed"),
        (["encoder.pixel_change=1"], "needs pictures"),
        (
            ["encoder.lstm=8", "encoder.sequence=3", "replay.return_steps=3"],
            "must be at least 1 above",
        ),
        (["demonstrations.advice_weight=1"], "needs a demonstrations.expert"),
    ],
    ids=lambda value: value[-1] if isinstance(value, list) else "",
)
def test_impossible_senses_are_refused_by_name(overrides, message):
    with pytest.raises(her.HerError, match=message):
        prepared(*overrides)


def test_fetchs_own_marker_is_found_beside_a_block_of_its_colour():
    task = Task("", "FetchPush-v4", camera=Camera(size=83))  # a lens that no other test uses
    env = make_env(task)
    spec = describe(task, env)
    assert not shows_goal(env, spec)
    lens = camera._lenses[type(env.unwrapped), 83]
    draw, lens.options.sitegroup[:] = lens.draw, 1
    lens.draw = lambda robot: mark_goal(lens.model, robot.goal) or draw(robot)
    assert shows_goal(env, spec)
