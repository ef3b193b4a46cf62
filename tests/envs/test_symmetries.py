"""Each declared symmetry, measured against the simulator. They are close, not exact."""

import mujoco
import numpy as np
import pytest
from helpers import prepared

import her
from her.envs.gym import make_env
from her.networks.inputs import GeometricInputs

TASKS = {name: prepared(f"env={name}") for name in ("reach", "push", "pick_and_place", "slide")}


def turning(angle):
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def shove(name, env, matrix, seed):
    """The inputs along one approach and shove, with the scene and the actions transformed."""
    settings, findings = TASKS[name]
    rng, robot = np.random.default_rng(seed), env.unwrapped
    env.reset(seed=0)
    home, direction = robot.initial_gripper_xpos[:2], turning(rng.uniform(-0.6, 0.6))[:, 0]
    robot.goal[:2] = home + matrix @ (0.3 * turning(rng.uniform(0.3, 0.6)) @ direction)
    if robot.has_object:
        facing = matrix @ turning(rng.uniform(0.1, 0.6))[:, 0]
        half_yaw = np.arctan2(facing[1], facing[0]) / 2
        place = robot.data.joint("object0:joint").qpos
        place[:2] = home + matrix @ (0.09 * turning(rng.uniform(-0.1, 0.1)) @ direction)
        place[3:] = np.cos(half_yaw), 0, 0, np.sin(half_yaw)
        mujoco.mj_forward(robot.model, robot.data)
    actions = [[0, 0, -1, -1]] * (4 if name == "pick_and_place" else 0)
    actions += [[*matrix @ (0.4 * direction), 0, -1]] * 7
    coasting = her.load_policy(f"pretrained:{name}").view.coasting
    inputs = GeometricInputs(findings.spec, settings.env.knowledge, coasting)
    seen = [findings.spec.flatten(env.step(np.float32(action))[0]) for action in actions]
    return inputs, np.concatenate([inputs(one)[0] for one in seen]), seen


def errors(name, matrix, image):
    """Typical errors of the offsets in metres, and of each input as a share of its size."""
    env, metres, shares = make_env(TASKS[name][0].env), [], []
    for seed in range(5):
        inputs, original, seen = shove(name, env, np.eye(2), seed)
        assert np.linalg.norm(seen[-1].achieved_goal - seen[0].achieved_goal) > 0.01
        error = abs(shove(name, env, matrix, seed)[1] - original * image(inputs))
        metres.append(error[-1, [0, 1, inputs.vectors + 2, inputs.vectors + 3]].max())
        shares.append(error.mean(axis=0) / (abs(original).mean(axis=0) + 0.01))
    return np.median(metres), np.median(shares, axis=0)


@pytest.mark.parametrize(
    ("name", "axis"),
    [(name, axis) for name, (s, _) in TASKS.items() for axis in s.env.knowledge.mirrors],
)
def test_a_mirrored_scene_gives_the_mirrored_inputs(name, axis):
    flip = [-1, 1] if axis == "x" else [1, -1]

    def image(inputs):
        in_frame = [1, -1] if inputs.knowledge.turns else flip
        return inputs.input_mirrors[inputs.action_mirrors[:, :2].tolist().index(in_frame)]

    metres, shares = errors(name, np.diag(flip), image)
    assert metres < 0.01
    assert shares.max() < 0.6, "an input with the wrong sign is off by about 2"
    assert errors(name, np.diag(flip), lambda inputs: 1)[0] > 0.03


@pytest.mark.parametrize("name", [name for name, (s, _) in TASKS.items() if s.env.knowledge.turns])
@pytest.mark.parametrize("angle", [0.5, -1.2])
def test_a_turned_scene_gives_the_same_offsets(name, angle):
    assert errors(name, turning(angle), lambda inputs: 1)[0] < 0.02
