"""A policy in MuJoCo's viewer, in real time, while the user moves the goal and the object."""

import dataclasses
import itertools
import os
import queue
import sys
import threading
import time
from typing import Any

import numpy as np

from her.envs import fetch
from her.envs.base import Array, Step
from her.envs.gym import GymEnvs, is_fetch
from her.errors import HerError
from her.networks.behaviour import Behaviour
from her.rollout import play
from her.video.cameras import is_mujoco, simulator_of

HELP = """Arrows, Page Up and Page Down move the goal. Enter starts another episode.
Double-click the object, then drag with Ctrl and the right button to push it."""
ENTER = 257  # GLFW's key codes
NUDGES = {
    262: (0, 1, 0),
    263: (0, -1, 0),
    264: (1, 0, 0),
    265: (-1, 0, 0),
    266: (0, 0, 1),
    267: (0, 0, -1),
}
NUDGE = 0.02  # metres
LONGEST_EPISODE = 90_000  # an hour of Fetch


class LiveEnvs(GymEnvs):
    """One environment with a window. An episode lasts until Enter, or until the window closes."""

    viewer: Any
    keys: queue.SimpleQueue[int]

    def step(self, episodes: Array, actions: Array) -> Step:
        started, env = time.monotonic(), self.envs[0]
        robot: Any = env.unwrapped
        pressed = [self.keys.get() for _ in range(self.keys.qsize())]
        if is_fetch(env):
            for nudge in filter(None, map(NUDGES.get, pressed)):
                robot.goal = np.clip(
                    robot.goal + NUDGE * np.array(nudge), *fetch.goal_bounds(robot)
                )
                print("goal {:.2f} {:.2f} {:.2f}".format(*robot.goal), file=sys.stderr)
            fetch.mark_goal(robot.model, robot.goal)
        step = super().step(episodes, actions)
        self.viewer.sync()  # this also applies the mouse's force
        time.sleep(max(0, started + simulator_of(env).dt - time.monotonic()))
        return step._replace(truncated=np.array([ENTER in pressed or not self.viewer.is_running()]))


def show(policy: Behaviour, seed: int, scene: fetch.Scene) -> None:
    if sys.platform == "linux" and not (
        os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    ):
        raise HerError("--live needs a display; without one, write a video with --out")
    spec = dataclasses.replace(policy.spec, horizon=LONGEST_EPISODE)
    envs = LiveEnvs(policy.task, spec, scene.arrange if scene else None)
    if policy.task.bits is None:
        envs.reset([seed])
    if not envs.envs or not is_mujoco(envs.envs[0]):
        raise HerError(
            f"--live needs a MuJoCo task; for {policy.task.id}, write a video with --out"
        )
    import mujoco.viewer

    simulator, envs.keys = simulator_of(envs.envs[0]), queue.SimpleQueue()
    others = set(threading.enumerate())
    try:
        envs.viewer = mujoco.viewer.launch_passive(
            simulator.model,
            simulator.data,
            key_callback=envs.keys.put,
            show_left_ui=False,
            show_right_ui=False,
        )
    except RuntimeError as error:  # macOS asks for mjpython
        raise HerError(f"{error}: mjpython -m her replay ... --live") from error
    try:
        if is_fetch(envs.envs[0]):
            fetch.frame_table(envs.viewer.cam, simulator)
        print(HELP, file=sys.stderr)
        for number in itertools.takewhile(
            lambda _: envs.viewer.is_running(), itertools.count(seed)
        ):
            play(envs, spec, policy, [number])
    finally:
        envs.viewer.close()
        for drawing in set(threading.enumerate()) - others:  # GLFW crashes if Python exits first
            drawing.join(5)
