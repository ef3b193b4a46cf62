"""`her resume`: continues a run, or the unfinished jobs of a sweep."""

import os
from pathlib import Path

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from her.commands.hydra_app import run_hydra
from her.config import require_vouching, to_settings
from her.errors import HerError
from her.resume import CHANGEABLE, is_done, resume_run
from her.runs.reading import find_runs, is_run, read_config
from her.settings import code_named_by
from her.sweep import closing_table, supervise


def main(folder: Path, overrides: list[str]) -> None:
    folder = folder.absolute()
    keys = {override: override.lstrip("+").partition("=")[0] for override in overrides}
    for_hydra = [override for override, key in keys.items() if key.startswith("hydra")]
    changes = [override for override, key in keys.items() if key in CHANGEABLE]
    named = [
        override for override, key in keys.items() if key in ("env.id", "demonstrations.expert")
    ]
    if others := [o for o in overrides if o not in (*for_hydra, *changes, *named)]:
        raise HerError(f"{keys[others[0]]} cannot change in mid-run; {', '.join(CHANGEABLE)} can")

    if not (runs := list(find_runs(folder))):
        raise HerError(f"{folder} holds no run")
    unfinished = [run for run in runs if _is_unfinished(run, changes, named)]
    if is_run(folder) and not for_hydra:
        return resume_run(folder, changes)

    def job(config: DictConfig) -> None:
        hydra = HydraConfig.get()
        os.chdir(hydra.runtime.cwd)
        supervise(unfinished[config.job], hydra, len(unfinished), changes)  # type: ignore[arg-type]

    with closing_table(folder):
        if unfinished:
            os.environ["HER_RESUMED"] = str(folder)
            run_hydra(job, "resume", ["-m", f"job=range({len(unfinished)})", *for_hydra])


def _is_unfinished(run: Path, changes: list[str], named: list[str]) -> bool:
    try:
        config = read_config(run)
        settings = to_settings(config)
    except HerError:
        return True  # its job says what is wrong, and the others go on
    require_vouching(code_named_by(settings.env.id, settings.demonstrations.expert), named)
    settings = to_settings(config, changes)
    try:
        return not is_done(run, settings)
    except HerError:
        return True
