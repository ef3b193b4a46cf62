"""Films one evaluation episode now and then, in a process that training never waits for."""

from concurrent.futures import Future
from pathlib import Path

from her.envs.graphics import offscreen_backend
from her.networks.policy import Policy
from her.runs.reading import Record
from her.workers import start_workers

SIZE = 320
SEED = 2_100_000_000  # beyond `her eval`'s seeds, below a run's: the same episode in every video
PATIENCE = 120


def _film(policy: Policy, path: Path) -> None:
    from her.envs.fetch import Scene
    from her.video.film import Shot, film

    path.parent.mkdir(exist_ok=True)
    shot = Shot(policy, SEED, f"after {policy.origin['steps']:,} steps")
    film([[shot]], 1, path, SIZE, Scene())


class Recorder:
    """Without `every`, only the last policy is filmed."""

    def __init__(self, run: Path, every: int | None, steps: int) -> None:
        self.folder, self.every, self.filmed = run / "videos", every, steps
        self.worker = start_workers(
            1, niceness=19, env=offscreen_backend() | {"LP_NUM_THREADS": "0"}
        )
        self.latest: Policy | None = None
        self.filming: Future[None] | None = None

    def advance(self, steps: int) -> None: ...

    def record(self, record: Record, policy: Policy) -> None:
        self.latest = policy
        if self.every and record["step"] // self.every > self.filmed // self.every:
            self._start(policy)

    def close(self, summary: Record) -> None:
        try:
            if summary["status"] == "finished":
                if self.latest and not self.every:
                    self._start(self.latest)
                if self.filming:
                    self.filming.result(PATIENCE)
        finally:
            self.worker.stop()

    def _start(self, policy: Policy) -> None:
        if self.filming and self.filming.done() and (error := self.filming.exception()):
            self.worker.stop()
            raise error
        self.filmed = policy.origin["steps"]
        self.filming = self.worker.submit(_film, policy, self.folder / f"{self.filmed:09}.mp4")
