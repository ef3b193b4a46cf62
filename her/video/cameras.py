"""Pictures of environments, taken without disturbing their episodes."""

from typing import Any, Protocol

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from her.envs import fetch
from her.envs.base import Array, Task
from her.envs.graphics import ADVICE
from her.envs.gym import Env, is_fetch, make_env
from her.errors import HerError

GOAL_RED = (230, 30, 30)


class Camera(Protocol):
    def __call__(self, env: Env) -> Image.Image: ...

    def close(self) -> None: ...


def is_mujoco(env: Env) -> bool:
    return type(getattr(simulator_of(env), "data", None)).__name__ == "MjData"


def simulator_of(env: Env) -> Any:
    return getattr(env.unwrapped, "point_env", None) or getattr(
        env.unwrapped, "ant_env", env.unwrapped
    )


def open_camera(task: Task, env: Env, size: int) -> Camera:
    if not is_mujoco(env):
        return OwnCamera(size)
    if is_fetch(env):
        return FetchCamera(env, size)
    try:
        return TwinCamera(task, size)
    except Exception as error:
        raise HerError(f"MuJoCo cannot draw here; {ADVICE}") from error


class FetchCamera:
    def __init__(self, env: Env, size: int) -> None:
        from her.envs.lens import Lens

        self.lens = Lens(env.unwrapped, size)
        fetch.frame_table(self.lens.view, env.unwrapped)

    def __call__(self, env: Env) -> Image.Image:
        robot: Any = env.unwrapped
        fetch.mark_goal(self.lens.model, robot.goal)
        picture = Image.fromarray(self.lens.draw(robot)[0])
        self._ring(picture, robot.goal, robot.distance_threshold)
        return picture

    def _ring(self, picture: Image.Image, goal: Array, tolerance: float) -> None:
        """Shows how near is near enough, also where the arm hides the goal."""
        left, right = self.lens.scene.camera
        offset, half = goal - (left.pos + right.pos) / 2, picture.width / 2
        pixels = half * left.frustum_near / left.frustum_top / (offset @ left.forward)
        across, up = offset @ np.cross(left.forward, left.up), offset @ left.up
        centre = half + pixels * across, half - pixels * up
        ImageDraw.Draw(picture).circle(centre, abs(pixels) * tolerance, outline=GOAL_RED, width=2)

    def close(self) -> None:
        self.lens.close()


class OwnCamera:
    """The environment's own `render`."""

    def __init__(self, size: int) -> None:
        self.size = size

    def __call__(self, env: Env) -> Image.Image:
        frame: Array = np.asarray(env.unwrapped.render())
        if frame.ndim != 3:
            raise HerError('the environment gives no picture; it needs render_mode="rgb_array"')
        picture = Image.fromarray(frame[..., :3].astype(np.uint8))
        return ImageOps.pad(picture, (self.size, self.size))

    def close(self) -> None: ...


class TwinCamera(OwnCamera):
    """One further environment draws the state of any other, which also needs only one context."""

    def __init__(self, task: Task, size: int) -> None:
        super().__init__(size)
        self.twin = make_env(task, render_mode="rgb_array")
        self.twin.reset(seed=0)
        self.twin.render()

    def __call__(self, env: Env) -> Image.Image:
        import mujoco

        twin, source = simulator_of(self.twin), simulator_of(env)
        twin.model.site_pos[:], twin.model.body_pos[:] = (
            source.model.site_pos,
            source.model.body_pos,
        )
        mujoco.mj_copyData(twin.data, twin.model, source.data)
        if hasattr(source, "goal"):
            twin.goal = source.goal
        return super().__call__(self.twin)

    def close(self) -> None:
        self.twin.close()
