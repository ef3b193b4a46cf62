"""How the learner uses this machine: its device, number format and threads."""

import contextlib
import logging
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from her.errors import HerError
from her.settings import Settings

log = logging.getLogger(__name__)
BF16_PAYS = 256 * 128**2  # multiplications in one layer's product; below this, casts cost more
SECOND_THREAD_PAYS = 256 * 256**2
KEPT_BYTES = 31 * 2**20  # just under the most that glibc adapts to


class Machine(NamedTuple):
    """Runs give the same weights, bit for bit, wherever all of this is the same."""

    processor: str
    device: str
    precision: str
    learner_threads: int
    torch_version: str

    @property
    def dtype(self) -> torch.dtype:
        return torch.bfloat16 if self.precision == "bf16" else torch.float32

    @contextlib.contextmanager
    def learning(self) -> Iterator[None]:
        """Sets the process up for updates."""
        # Once glibc has freed a block this large, it keeps smaller ones for the next update.
        # Otherwise it returns them to the system, and page faults take a quarter of the time.
        np.empty(KEPT_BYTES, np.uint8)
        before = torch.get_num_threads()
        repeatable = torch.backends.cudnn.flags(enabled=True, deterministic=True)
        with threadpool_limits(1, "blas"), repeatable:
            torch.set_num_threads(self.learner_threads)
            torch.set_flush_denormal(True)  # Adam's moments for idle units would slow every step
            try:
                yield
            finally:
                torch.set_flush_denormal(False)
                torch.set_num_threads(before)


def has_native_bf16(device: str) -> bool:
    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    features = torch.cpu.get_capabilities()
    return bool(features.get("avx512_bf16") or features.get("amx_bf16"))


def choose_machine(
    settings: Settings, cores: int, before: dict[str, Any] | None = None, has_pictures: bool = False
) -> Machine:
    """`before` is what a resumed run used."""
    agent, device = settings.agent, settings.device
    product = max(agent.batch_size * agent.width**2, has_pictures * SECOND_THREAD_PAYS)
    if device == "cuda" and not torch.cuda.is_available():
        raise HerError("device=cuda, but torch finds no CUDA device here")
    if device == "auto":  # small runs come in sweeps, and each job would hold GPU memory
        device = "cuda" if product >= SECOND_THREAD_PAYS and torch.cuda.is_available() else "cpu"
    precision = agent.precision
    if precision == "auto":
        precision = "bf16" if product >= BF16_PAYS and has_native_bf16(device) else "fp32"
    # Threads wait for each other, so they share the simulator's core only if it is mostly idle.
    is_slowest = precision == "fp32" or (settings.train.updates_per_step or 0) >= 1
    free = cores if is_slowest else max(1, cores - 1)
    threads = min(free, 4) if product >= SECOND_THREAD_PAYS else 1
    processor = torch.cpu.get_capabilities().get("cpu_name", "")
    processor += f" ({torch.backends.cpu.get_cpu_capability()})"
    machine = Machine(processor.strip(), device, precision, threads, str(torch.__version__))
    if before:
        machine = machine._replace(learner_threads=before["learner_threads"])
        if changed := [key for key, now in machine._asdict().items() if before[key] != now]:
            log.warning(
                "Another %s: this continues the run, but not bit for bit.", " and ".join(changed)
            )
    return machine
