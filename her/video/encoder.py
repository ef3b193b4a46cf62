"""Streams frames to an MP4 or a GIF, so that memory does not grow with a video's length."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

import imageio_ffmpeg
from PIL import Image

# H.264 in yuv420p is what browsers play. A palette for each frame keeps a GIF streaming too.
MP4 = {"codec": "libx264", "pix_fmt_out": "yuv420p", "quality": None}
MP4_FLAGS = ["-preset", "veryfast", "-crf", "22", "-movflags", "+faststart"]
GIF = {"codec": "gif", "pix_fmt_out": "pal8", "quality": None}
GIF_FLAGS = [
    "-vf",
    "split[a][b];[a]palettegen=stats_mode=single:max_colors=64[p];[b][p]paletteuse=new=1:dither=none",
]


@contextlib.contextmanager
def video(path: Path, size: tuple[int, int], fps: float) -> Iterator[Callable[[Image.Image], None]]:
    """`path` appears only once the video is whole."""
    partial = path.absolute().with_name(f".partial-{path.name}")
    options, flags = (GIF, GIF_FLAGS) if path.suffix.lower() == ".gif" else (MP4, MP4_FLAGS)
    writer = imageio_ffmpeg.write_frames(
        str(partial), size, fps=fps, macro_block_size=1, ffmpeg_log_level="error",
        output_params=flags, **options,
    )  # fmt: skip
    try:
        with contextlib.closing(writer):
            writer.send(None)
            yield lambda frame: writer.send(frame.tobytes())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
