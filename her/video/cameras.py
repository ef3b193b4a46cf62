"""Pictures of environments, taken without disturbing their episodes."""

import copy
from typing import Any, Protocol

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from her.envs import fetch
from her.envs.base import Array, Task
from her.envs.gym import Env, make_env
from her.errors import HerError
from her.video.graphics import ADVICE

OUT_OF_SIGHT = ("estop", "laser")  # half of the scene's triangles, below the picture's edge
HIDDEN_GROUP = 5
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
    try:
        return FetchCamera(env, size) if fetch.is_fetch(env) else TwinCamera(task, size)
    except Exception as error:
        raise HerError(f"MuJoCo cannot draw here; {ADVICE}") from error


class FetchCamera:
    """Draws a copy of the state, as Fetch's own `render` changes the episode.

    Shadows, reflections and multisampling would cost more than all the rest.
    """

    def __init__(self, env: Env, size: int) -> None:
        import mujoco

        robot: Any = env.unwrapped
        self.model = model = copy.copy(robot.model)
        model.vis.global_.offwidth = model.vis.global_.offheight = size
        model.vis.quality.offsamples = model.vis.quality.shadowsize = 0
        for geom in range(model.ngeom):
            if any(part in model.geom(geom).name for part in OUT_OF_SIGHT):
                model.geom_group[geom] = HIDDEN_GROUP
        model.geom_group[model.body_mocapid[model.geom_bodyid] >= 0] = HIDDEN_GROUP
        self.data, self.view = mujoco.MjData(model), mujoco.MjvCamera()
        fetch.frame_table(self.view, robot)
        self.renderer = mujoco.Renderer(model, size, size)
        for effect in ("SHADOW", "REFLECTION", "SKYBOX"):
            self.renderer.scene.flags[getattr(mujoco.mjtRndFlag, f"mjRND_{effect}")] = False

    def __call__(self, env: Env) -> Image.Image:
        import mujoco

        robot: Any = env.unwrapped
        fetch.mark_goal(self.model, robot.goal)
        self.data.qpos[:] = robot.data.qpos
        mujoco.mj_kinematics(self.model, self.data)
        mujoco.mj_comPos(self.model, self.data)
        mujoco.mj_camlight(self.model, self.data)
        self.renderer.update_scene(self.data, self.view)
        picture = Image.fromarray(self.renderer.render())
        self._ring(picture, robot.goal, robot.distance_threshold)
        return picture

    def _ring(self, picture: Image.Image, goal: Array, tolerance: float) -> None:
        """Shows how near is near enough, also where the arm hides the goal."""
        left, right = self.renderer.scene.camera
        offset, half = goal - (left.pos + right.pos) / 2, picture.width / 2
        pixels = half * left.frustum_near / left.frustum_top / (offset @ left.forward)
        across, up = offset @ np.cross(left.forward, left.up), offset @ left.up
        centre = half + pixels * across, half - pixels * up
        ImageDraw.Draw(picture).circle(centre, abs(pixels) * tolerance, outline=GOAL_RED, width=2)

    def close(self) -> None:
        self.renderer.close()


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
