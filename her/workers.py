"""Helper processes that stay out of the way of signals and never outlive their parent."""

import os
import signal
import threading
from multiprocessing import resource_tracker

import psutil
from joblib.externals import loky

from her.signals import STOP_SIGNALS

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Workers(loky.ProcessPoolExecutor):  # type: ignore[misc]
    """loky's pool, unlike the standard one, works from notebooks and unguarded scripts."""

    def stop(self) -> None:
        """Ends the workers at once, whatever they are doing."""
        feeder = self._call_queue and self._call_queue._thread
        self.shutdown(kill_workers=True)
        # That thread frees the semaphores. Cut short by our exit, it would leave one behind.
        if feeder:
            feeder.join(timeout=1)


def start_workers(count: int, niceness: int = 0, env: dict[str, str] | None = None) -> Workers:
    # The trackers of semaphores ignore only two signals. They inherit this mask, and keep it.
    unblocked = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
    resource_tracker.ensure_running()
    loky.backend.resource_tracker.ensure_running()
    signal.pthread_sigmask(signal.SIG_SETMASK, unblocked)
    return Workers(
        count,
        context=loky.backend.get_context("loky"),
        initializer=settle_in,
        initargs=(os.getpid(), niceness),
        env=ONE_THREAD | (env or {}),
    )


def settle_in(parent_id: int, niceness: int = 0) -> None:
    # Signals reach the whole process group, and the parent needs its workers until it has saved.
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    os.nice(niceness)
    threading.Thread(target=_leave_with, args=(parent_id,), daemon=True).start()


def _leave_with(parent_id: int) -> None:
    pause = threading.Event()
    while psutil.Process().ppid() == parent_id:
        pause.wait(0.5)
    os._exit(1)
