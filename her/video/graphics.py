"""Chooses how MuJoCo draws without a window. This must happen before it is imported."""

import os
import sys
from ctypes.util import find_library

ADVICE = "install OSMesa (on Debian or Ubuntu: apt install libosmesa6), or set MUJOCO_GL"


def offscreen_backend() -> dict[str, str]:
    """The environment variables to set."""
    if sys.platform != "linux" or os.environ.get("MUJOCO_GL") or os.environ.get("DISPLAY"):
        return {}
    libraries = {"osmesa": "OSMesa", "egl": "EGL"}  # EGL can be installed without any driver
    found = next((name for name, library in libraries.items() if find_library(library)), "disable")
    return {"MUJOCO_GL": found}
