"""How MuJoCo draws without a window."""

import importlib
import os
import sys
from ctypes.util import find_library
from typing import Any

ADVICE = "install OSMesa (on Debian or Ubuntu: apt install libosmesa6), or set MUJOCO_GL"


def offscreen_backend() -> dict[str, str]:
    """The environment variables to set, before MuJoCo is imported."""
    if sys.platform != "linux" or os.environ.get("MUJOCO_GL") or os.environ.get("DISPLAY"):
        return {}
    libraries = {"osmesa": "OSMesa", "egl": "EGL"}  # EGL can be installed without any driver
    found = next((name for name, library in libraries.items() if find_library(library)), "disable")
    return {"MUJOCO_GL": found}


def open_context(size: int) -> Any:
    """Unlike `mujoco.GLContext`, this works even if MuJoCo was imported for another task."""
    backend = (dict(os.environ) | offscreen_backend()).get("MUJOCO_GL", "").lower()
    if backend not in ("osmesa", "egl", "disable"):
        backend = "cgl" if sys.platform == "darwin" else "glfw"
    return importlib.import_module(f"mujoco.{backend}").GLContext(size, size)
