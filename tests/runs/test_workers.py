import subprocess
import sys

# The thread that feeds the workers is slowed down, as on a busy machine.
LEAVES_AT_ONCE = """
import threading, time
from joblib.externals.loky.backend.queues import Queue
from joblib.externals.loky.backend.synchronize import SemLock
from her.workers import start_workers

def late(work, before, after):
    def delayed(*arguments):
        is_feeder = threading.current_thread().name == "QueueFeederThread"
        time.sleep(before * is_feeder)
        work(*arguments)
        time.sleep(after * is_feeder)
    return staticmethod(delayed)

Queue._feed, SemLock._cleanup = late(Queue._feed, 0, 0.1), late(SemLock._cleanup, 0.2, 0)
workers = start_workers(1)
assert workers.submit(abs, -1).result() == 1
workers.stop()
workers.stop()
time.sleep(0.15)
"""


def test_stopped_workers_leave_no_semaphore_behind():
    done = subprocess.run([sys.executable, "-c", LEAVES_AT_ONCE], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
