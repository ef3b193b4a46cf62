"""Mirrors a run folder to wandb from a process of its own, which training never waits for."""

import dataclasses
import hashlib
import json
import logging
import os
import secrets
import shutil
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from her.networks.policy import Policy
from her.runs.files import write_atomically
from her.runs.reading import Record, read_metrics, setting_of
from her.settings import Settings
from her.workers import start_workers

log = logging.getLogger(__name__)
CONNECT_SECONDS = 10
UPLOAD_SECONDS = 30
PARTING_SECONDS = 4  # for a run that was told to stop
TAG_LENGTH, GROUP_LENGTH = 64, 128


class Wandb:
    def __init__(self, run: Path, settings: Settings) -> None:
        quiet = {"WANDB_ERROR_REPORTING": "false", "WANDB_SILENT": "true"}
        self.run, self.worker = run, start_workers(1, niceness=10, env=quiet)
        self.worker.submit(_open, run, settings).add_done_callback(_announce)

    def advance(self, steps: int) -> None: ...

    def record(self, record: Record, policy: Policy) -> None:
        self.worker.submit(_send, [record])

    def close(self, summary: Record) -> None:
        is_told_to_stop = summary["status"] == "interrupted"
        patience = PARTING_SECONDS if is_told_to_stop else 2 * CONNECT_SECONDS + UPLOAD_SECONDS
        try:
            self.worker.submit(_finish, summary).result(patience)
        except TimeoutError:
            log.warning(
                "wandb is too slow to wait for; `wandb sync` sends the rest of %s.",
                self.run / "wandb",
            )
        finally:
            self.worker.stop()


def _announce(opening: Future[str]) -> None:
    error = opening.exception()
    log.info("%s", f"wandb failed; training goes on: {error}" if error else opening.result())


def group_of(config: Record) -> str:
    """The same for runs that differ only in their seed, or in how far they were extended."""
    setting = setting_of(config)
    del setting["train.steps"]
    digest = hashlib.sha256(json.dumps(setting, sort_keys=True).encode()).hexdigest()[:8]
    name = f"{setting['env.name']}-{setting['agent.name']}-{setting['recipe']}"
    return f"{name[: GROUP_LENGTH - 9]}-{digest}"


# What follows runs in the worker.
_mirror: dict[str, Any] = {}


def _open(folder: Path, settings: Settings) -> str:
    import wandb

    options, config = settings.logger.wandb, dataclasses.asdict(settings)
    assert options is not None
    id_file = folder / "wandb" / "id"
    if not id_file.exists():
        id_file.parent.mkdir(exist_ok=True)
        write_atomically(id_file, secrets.token_hex(8))
    tags = [settings.env.name, settings.agent.name, settings.recipe, *options.tags]

    def start(**mode: Any) -> Any:
        return wandb.init(
            dir=folder,
            id=id_file.read_text(),
            name=folder.name,
            project=options.project,
            entity=options.entity,
            group=(options.group or group_of(config))[:GROUP_LENGTH],
            tags=[tag[:TAG_LENGTH] for tag in tags if tag],
            config=config,
            settings=wandb.Settings(
                init_timeout=CONNECT_SECONDS,
                finish_timeout=UPLOAD_SECONDS,
                finish_timeout_raises=True,
                console="off",
            ),
            **mode,
        )

    run, why = None, "as asked"
    if options.mode == "auto" and os.environ.get("WANDB_MODE", "online") == "online":
        why = "as there is no API key"
        try:
            if wandb.login(prompt=False, verify=False):
                run = start(mode="online", resume="allow", allow_val_change=True)
        except wandb.Error as error:
            why = f"as the server did not take the run ({str(error).partition('.')[0]})"
            wandb.teardown()  # or the client keeps the run's id for the failed attempt
    notice = run and f"wandb: {run.url}"
    if not run:
        for earlier in id_file.parent.glob("offline-run-*"):  # the new one repeats all of it
            shutil.rmtree(earlier)
        run = start(mode="offline")
        notice = f"wandb logs offline, {why}. Later: wandb sync {Path(run.dir).parent}"
    run.define_metric("*", step_metric="step")
    _mirror.update(run=run, folder=folder, next_step=run.step, next_video=run.step)
    _send(read_metrics(folder))
    return str(notice)


def _send(records: list[Record]) -> None:
    for record in records:
        if record["step"] >= _mirror["next_step"]:
            _mirror["run"].log(
                record | _new_video(record["step"]), step=record["step"], commit=True
            )
            _mirror["next_step"] = record["step"] + 1


def _new_video(until: float) -> Record:
    import wandb

    videos = {int(path.stem): path for path in _mirror["folder"].glob("videos/[0-9]*.mp4")}
    step = max((step for step in videos if _mirror["next_video"] <= step <= until), default=None)
    if step is None:
        return {}
    _mirror["next_video"] = step + 1
    return {"eval/video": wandb.Video(str(videos[step]), caption=f"step {step:,}", format="mp4")}


def _finish(summary: Record) -> None:
    import wandb

    if not _mirror:
        return
    run, folder = _mirror["run"], _mirror["folder"]
    if video := _new_video(float("inf")):
        run.log(video | {"step": summary.get("steps")})
    run.summary.update(summary)
    if summary["status"] == "finished":
        artifact = wandb.Artifact(f"policy-{run.id}", type="model")
        for path in sorted(folder.glob("policy_*.safetensors")):
            artifact.add_file(str(path), skip_cache=True, policy="immutable")
        run.log_artifact(artifact)
    run.finish(exit_code={"finished": 0, "interrupted": 255}.get(summary["status"], 1))
