"""Films episodes, side by side and one after another, with captions."""

import contextlib
import dataclasses
import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from her.data import Episodes
from her.envs.bitflip import BitFlip
from her.envs.fetch import Scene
from her.envs.gym import GymEnvs, make_env
from her.networks.behaviour import Behaviour
from her.rollout import play
from her.video.cameras import Camera, is_mujoco, open_camera
from her.video.encoder import video

HOLD_SECONDS = 0.6  # on an episode's last frame, to read its outcome
WHITE, GREEN, RED = (255, 255, 255), (110, 235, 130), (255, 120, 110)


class Shot(NamedTuple):
    """One episode to show."""

    policy: Behaviour
    seed: int
    title: str


def film(takes: Iterable[Sequence[Shot]], tiles: int, path: Path, size: int, scene: Scene) -> None:
    """Each take is up to `tiles` episodes, shown side by side."""
    size += size % 2  # H.264 needs even sides
    columns = tiles if tiles <= 4 else math.ceil(math.sqrt(tiles))
    canvas = Image.new("RGB", (size * columns, size * math.ceil(tiles / columns)))
    with contextlib.ExitStack() as stack:
        cameras: dict[str, Camera] = {}
        stack.callback(_close, cameras.values())
        sets: list[Set] = []
        write = None
        for take in takes:
            sets += [Set(shot.policy, size, scene, cameras) for shot in take[len(sets) :]]
            reels = [set_.frames(shot) for set_, shot in zip(sets, take, strict=False)]
            write = write or stack.enter_context(video(path, canvas.size, sets[0].fps))
            canvas.paste(0, (0, 0, *canvas.size))
            for frames in itertools.zip_longest(*reels):
                for index, frame in enumerate(frames):
                    if frame:
                        canvas.paste(frame, (index % columns * size, index // columns * size))
                write(canvas)
            for _ in range(round(HOLD_SECONDS * sets[0].fps)):
                write(canvas)


def _close(cameras: Iterable[Camera]) -> None:
    for camera in cameras:
        camera.close()


class Set:
    """One tile. An episode is played first, as `her eval` plays it, and then acted out again."""

    def __init__(
        self, policy: Behaviour, size: int, scene: Scene, cameras: dict[str, Camera]
    ) -> None:
        task, self.size, self.fps = policy.task, size, 4.0
        self.font = ImageFont.load_default(max(10, size // 24))
        if task.bits is not None:
            self.envs: BitFlip | GymEnvs = BitFlip(task.bits)
            return
        env = make_env(task)
        if not is_mujoco(env):
            task = dataclasses.replace(task, kwargs={**task.kwargs, "render_mode": "rgb_array"})
        self.envs = GymEnvs(task, policy.spec, scene.arrange if scene else None)
        self.envs.reset([0])  # an impossible scene is refused before anything is drawn
        self.fps = env.metadata.get("render_fps") or 25
        if task.id not in cameras:
            cameras[task.id] = open_camera(task, self.envs.envs[0], size)
        self.camera = cameras[task.id]

    def frames(self, shot: Shot) -> Iterator[Image.Image]:
        episode = play(self.envs, shot.policy.spec, shot.policy, [shot.seed])
        self.envs.reset([shot.seed])
        for step in range(episode.steps + 1):
            if step:
                self.envs.step(np.zeros(1, int), episode.action[:, step - 1])
            yield self._captioned(self._picture(episode, step), shot.title, episode, step)

    def _picture(self, episode: Episodes, step: int) -> Image.Image:
        if isinstance(self.envs, GymEnvs):
            return self.camera(self.envs.envs[0])
        bits = np.stack([episode.desired_goal[0, step], episode.achieved_goal[0, step]])
        rows = Image.fromarray((60 + 160 * bits).astype(np.uint8))  # the goal above the state
        return rows.resize((self.size, self.size), Image.Resampling.NEAREST).convert("RGB")

    def _captioned(
        self, frame: Image.Image, title: str, episode: Episodes, step: int
    ) -> Image.Image:
        status = f"step {step}"
        if (gap := episode.desired_goal[0, step] - episode.achieved_goal[0, step]).size:
            status += f"   distance {np.linalg.norm(gap):.3f}"
        verdict, colour = "", WHITE
        if step == episode.steps:
            endings = {1.0: ("success", GREEN), 0.0: ("failure", RED)}
            plain = f"return {episode.returns[0]:.0f}", WHITE
            verdict, colour = endings.get(float(episode.final_success[0]), plain)
        draw, size, band = ImageDraw.Draw(frame, "RGBA"), self.size, max(14, self.size // 15)
        for top, text in ((0, title), (size - band, status)):
            draw.rectangle((0, top, size, top + band), (0, 0, 0, 150))
            draw.text((band // 3, top + band // 2), text, WHITE, self.font, "lm")
        draw.text((size - band // 3, band // 2), verdict, colour, self.font, "rm")
        return frame
