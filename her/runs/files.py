"""Stored files: safetensors with a format number and a checksum, replaced atomically."""

import json
import os
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from her.envs.base import Array
from her.errors import HerError

FORMAT = 1


def write_atomically(path: Path, content: bytes | str) -> None:
    """After a crash or a full disk, `path` is whole: the old content or the new."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise HerError(f"cannot write {path}: {error.strerror}") from error
    finally:
        if partial.is_file():
            partial.unlink()


def check_output(flag: str, path: Path | None, *suffixes: str) -> None:
    """Refuses a file that could not be written, before the work of making it."""
    if path is None:
        return
    if path.suffix.lower() not in suffixes:
        raise HerError(f"{flag} must end in {' or '.join(suffixes)}, not {path.name}")
    if path.is_dir() or not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise HerError(f"{flag}: cannot write a file at {path}")


def check_format(path: Path, number: Any) -> None:
    if int(number) > FORMAT:
        raise HerError(
            f"{path} has format {number}, and this version reads up to {FORMAT};"
            " upgrade her-robotics"
        )


def save_tree(path: Path, kind: str, tree: Any) -> None:
    """Stores nested dicts and lists of arrays and JSON values."""
    arrays: dict[str, Array] = {}

    def pack(node: Any, name: str) -> Any:
        if isinstance(node, np.ndarray):
            arrays[name] = np.asarray(node, order="C")
            return {"@array": name}
        if isinstance(node, dict):
            return {key: pack(inner, f"{name}/{key}") for key, inner in node.items()}
        if isinstance(node, list | tuple):
            return [pack(inner, f"{name}/{index}") for index, inner in enumerate(node)]
        return node

    text = json.dumps(pack(tree, kind))
    header = {"format": FORMAT, "kind": kind, "checksum": _checksum(text, arrays), "tree": text}
    # One entry: safetensors orders several at random, and equal runs should give equal files.
    write_atomically(path, safetensors.numpy.save(arrays, {"her": json.dumps(header)}))


def load_tree(path: Path, kind: str) -> Any:
    if not path.is_file():
        raise HerError(f"{path} does not exist")
    try:
        with safe_open(path, "numpy") as file:
            header = json.loads((file.metadata() or {}).get("her", "{}"))
            if header.get("kind") != kind:
                raise HerError(f"{path} is not a her-robotics {kind}")
            check_format(path, header["format"])
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if _checksum(header["tree"], arrays) != header["checksum"]:
            raise ValueError("its checksum is wrong")
        return json.loads(header["tree"], object_hook=lambda o: arrays.get(o.get("@array"), o))
    except (SafetensorError, OSError, ValueError, KeyError) as error:
        raise HerError(f"{path} is damaged, or not a her-robotics {kind}: {error}") from error


def _checksum(text: str, arrays: dict[str, Array]) -> int:
    checksum = zlib.crc32(text.encode())
    for name in sorted(arrays):
        checksum = zlib.crc32(arrays[name].reshape(-1).view(np.uint8).data, checksum)
    return checksum
