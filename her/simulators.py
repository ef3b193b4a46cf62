"""Plays episodes in worker processes, beside the learner."""

import math
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor, Future
from typing import NamedTuple, Self

from her.data import Episodes
from her.envs.base import Envs, Task
from her.envs.catalogue import make_envs
from her.envs.gym import GymEnvs
from her.envs.spec import Spec
from her.errors import HerError
from her.rollout import WHOLE, Controller, Takes, play
from her.workers import start_workers

_worker_envs: list[Envs] = []  # a worker keeps its simulators from one job to the next


class Job(NamedTuple):
    """The arguments of `play` that change."""

    controller: Controller
    seeds: Sequence[int]
    takes: Takes


def _play_in_worker(task: Task, spec: Spec, job: Job) -> Episodes:
    _worker_envs[:] = _worker_envs or [make_envs(task, spec)]
    return play(_worker_envs[0], spec, *job)


def _prepare_worker(task: Task, spec: Spec) -> None:
    _worker_envs[:] = _worker_envs or [make_envs(task, spec)]
    _worker_envs[0].reset([0])


class Simulators:
    """With one core, or a task that is cheaper than a message, episodes are played in place."""

    def __init__(self, task: Task, spec: Spec, cores: int, timeout: float = 600) -> None:
        self.task, self.spec, self.cores, self.timeout = task, spec, cores, timeout
        self.envs = make_envs(task, spec)
        self.pool = start_workers(cores) if cores > 1 and isinstance(self.envs, GymEnvs) else None
        for _ in range(cores if self.pool else 0):
            self.pool.submit(_prepare_worker, task, spec)  # type: ignore[union-attr]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self.pool:
            self.pool.stop()

    def start(
        self, controller: Controller, seeds: Sequence[int], takes: Takes = WHOLE, spare: int = 1
    ) -> Playing:
        """Starts one episode for each seed, leaving `spare` cores to the caller."""
        try:
            return Playing(self, Job(controller, seeds, takes), max(1, self.cores - spare))
        except BrokenExecutor as error:  # one died on other work, whose result is not yet read
            raise crashed(self.task, error) from error


class Playing:
    """Episodes under way."""

    def __init__(self, simulators: Simulators, job: Job, shares: int) -> None:
        self.simulators, self.job = simulators, job
        self.share = math.ceil(len(job.seeds) / shares)
        self.futures: list[Future[Episodes]] = []
        if pool := simulators.pool:
            for start in range(0, len(job.seeds), self.share):
                part = job._replace(seeds=job.seeds[start : start + self.share])
                self.futures.append(
                    pool.submit(_play_in_worker, simulators.task, simulators.spec, part)
                )

    def done(self) -> bool:
        return all(future.done() for future in self.futures)

    def result(self) -> Episodes:
        simulators = self.simulators
        patience = simulators.timeout * math.ceil(self.share / simulators.envs.width)
        try:
            if not self.futures:
                return play(simulators.envs, simulators.spec, *self.job)
            return Episodes.join([future.result(patience) for future in self.futures])
        except HerError:
            raise
        except TimeoutError as error:
            raise HerError(
                f"{simulators.task.id} gave no answer in {patience:g} s; if it is only slow,"
                " raise train.simulator_timeout"
            ) from error
        except BrokenExecutor as error:
            raise crashed(simulators.task, error) from error
        except Exception as error:
            raise HerError(f"{simulators.task.id} raised {error!r}") from error


def crashed(task: Task, error: BrokenExecutor) -> HerError:
    codes = [line for line in str(error).splitlines() if "exit code" in line]
    return HerError(f"a worker running {task.id} died. {''.join(codes)}".strip())
