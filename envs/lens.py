"""Draws a Fetch scene from a copy of its state, as Fetch's own `render` changes the episode."""

import copy
import weakref
from typing import Any

import mujoco
import numpy as np

from her.envs.base import Array
from her.envs.graphics import ADVICE, open_context
from her.errors import HerError

OUT_OF_SIGHT = ("estop", "laser")  # half of the scene's triangles, below the picture's edge
HIDDEN_GROUP = 5


class Lens:
    """Shadows, reflections and multisampling are off: they would cost more than all the rest."""

    def __init__(self, robot: Any, size: int, unseen: tuple[str, ...] = ()) -> None:
        """Geoms whose names hold one of the words in `unseen` are not drawn."""
        self.model = model = copy.copy(robot.model)
        model.vis.global_.offwidth = model.vis.global_.offheight = self.size = size
        model.vis.quality.offsamples = model.vis.quality.shadowsize = 0
        for geom in range(model.ngeom):
            if any(part in model.geom(geom).name for part in OUT_OF_SIGHT + unseen):
                model.geom_group[geom] = HIDDEN_GROUP
        model.geom_group[model.body_mocapid[model.geom_bodyid] >= 0] = HIDDEN_GROUP
        self.data, self.view = mujoco.MjData(model), mujoco.MjvCamera()
        self.scene, self.options = mujoco.MjvScene(model, 1000), mujoco.MjvOption()
        for effect in ("SHADOW", "REFLECTION", "SKYBOX"):
            self.scene.flags[getattr(mujoco.mjtRndFlag, f"mjRND_{effect}")] = False
        try:
            self.graphics = [open_context(size)]
            self.graphics[0].make_current()
            self.graphics.append(mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50))
        except Exception as error:
            raise HerError(f"MuJoCo cannot draw here; {ADVICE}") from error
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self.graphics[1])
        self.close = weakref.finalize(self, _free, self.graphics)

    def draw(self, robot: Any) -> tuple[Array, Array]:
        """Colours [size, size, 3], and depths [size, size] in metres."""
        model, data, frame = self.model, self.data, mujoco.MjrRect(0, 0, self.size, self.size)
        data.qpos[:] = robot.data.qpos
        for update in (mujoco.mj_kinematics, mujoco.mj_comPos, mujoco.mj_camlight):
            update(model, data)
        everything = mujoco.mjtCatBit.mjCAT_ALL
        mujoco.mjv_updateScene(model, data, self.options, None, self.view, everything, self.scene)
        context, canvas = self.graphics
        context.make_current()
        mujoco.mjr_render(frame, self.scene, canvas)
        colours = np.empty((self.size, self.size, 3), np.uint8)
        depths = np.empty((self.size, self.size), np.float32)
        mujoco.mjr_readPixels(colours, depths, frame, canvas)
        near, far = self.scene.camera[0].frustum_near, self.scene.camera[0].frustum_far
        return colours[::-1], near / (1 - depths[::-1] * (1 - near / far))


def _free(graphics: list[Any]) -> None:
    context, canvas = graphics
    graphics.clear()  # a context that lives until Python shuts down prints a traceback
    context.make_current()  # or this would free another lens's buffers, which then draws black
    canvas.free()
    context.free()
