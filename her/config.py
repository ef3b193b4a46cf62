"""From Hydra's config to checked settings, and to and from a run's record of them."""

import dataclasses
import difflib
import re
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import hydra
import yaml
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.errors import HydraException, MissingConfigException
from hydra.plugins.config_source import ConfigSource
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException

from her.envs.base import Task
from her.errors import HerError, lacking
from her.settings import Settings, code_named_by, validate

CONFIGS = "her.conf"
PATH_KEYS = ("train", "start_from"), ("demonstrations", "dataset"), ("demonstrations", "expert")
PLUGIN_EXTRAS = {
    "hydra/launcher/submitit_slurm": "slurm",
    "hydra/launcher/submitit_local": "slurm",
    "hydra/launcher/ray": "ray",
    "hydra/sweeper/optuna": "search",
}

# Hydra misses the line `# @package` behind a byte-order mark, a `---` or another comment.
_read_header = ConfigSource._get_header_dict
ConfigSource._get_header_dict = staticmethod(  # type: ignore[method-assign]
    lambda config_text: _read_header(
        "\n".join(re.findall(r"(?m)^\ufeff?(# *@package.*)", config_text))
    )
)


def register() -> None:
    ConfigStore.instance().store("schema", Settings, replace=True)
    OmegaConf.register_resolver("slug", slug, replace=True)
    OmegaConf.register_resolver(
        "unique", lambda: secrets.token_hex(3), replace=True, use_cache=True
    )


def slug(text: str) -> str:
    return re.sub(r"[^\w.-]+", "-", text)[:60]


@contextmanager
def explained() -> Iterator[None]:
    """Hydra's and OmegaConf's errors, cut down to a line or two that name the key."""
    try:
        yield
    except (HydraException, OmegaConfBaseException, yaml.YAMLError, UnicodeError) as error:
        raise HerError(_explanation(error)) from error
    except ValueError as error:  # Hydra raises some plainly
        if not re.match("Config group override|Unable to configure ", str(error)):
            raise
        raise HerError(_explanation(error)) from error


def _explanation(error: BaseException) -> str:
    if isinstance(error, MissingConfigException):
        group, _, name = str(error.missing_cfg_file).rpartition("/")
        if extra := PLUGIN_EXTRAS.get(f"{group}/{name}"):
            return lacking(extra, f"this {group}")
        if error.options:
            return f"{group}={name} is unknown; choose from {', '.join(error.options)}"
    if isinstance(error, yaml.YAMLError):
        return " ".join(str(error).split())
    if isinstance(error, UnicodeError):
        return f"a config file is not UTF-8; save it as UTF-8 ({error})"
    lines = str(error).strip().splitlines() or [repr(error)]
    if lines[0].startswith("In 'recipe/") and "full_key: recipe" in str(error):
        return f"{lines[0].partition(':')[0]}: a recipe needs the line: # @package _global_"
    if lines[0].startswith("Config group override"):
        return "a config group takes the name of an option, as in logger=wandb"
    if barred := re.search(r"'(\S*)' is not in the Hydra execution whitelist", str(error)):
        return f"a config may not name {barred[1]}; define or subclass it in hydra_plugins"
    cause = error if isinstance(error, OmegaConfBaseException) else error.__cause__
    if isinstance(cause, MissingMandatoryValue):
        return f"{cause.full_key} needs a value"
    if absent := re.search(r"because '(env\.\w+)' is None", str(cause)):
        return (
            f"this task has no {absent[1]} to change; declare it in a config file,"
            " or start from a task that has it, as in env=push_camera env.id=FetchSlide-v4"
        )
    if interpolated := re.search(r"interpolation: Missing mandatory value: (\S+)", lines[0]):
        return f"{interpolated[1]} needs a value"
    if isinstance(cause, OmegaConfBaseException) and (key := cause.full_key):
        source = "".join(re.findall(r"^In '.*?': ", lines[0]))
        if not isinstance(cause, KeyError | AttributeError):
            return f"{source}{key}: {str(cause).splitlines()[0]}"
        if key.startswith(("env.kwargs.", "env.knowledge.")):
            return f"{source}{key} is not in the config; to add it, write +{key}=..."
        close = difflib.get_close_matches(key, list(_keys(Settings)), n=1)
        return f"{source}{key} is not a setting" + (f"; did you mean {close[0]}?" if close else "")
    if invalid := re.match(r"(In '.*?'): ValidationError.*\n(.*)\n +full_key: (\S+)", str(error)):
        return f"{invalid[1]}: {invalid[3]}: {invalid[2]}"
    return "\n".join(line for line in lines[:2] if line and not line.startswith("See "))


def _keys(section: Any, prefix: str = "") -> Iterator[str]:
    for entry in dataclasses.fields(section):
        yield prefix + entry.name
        if dataclasses.is_dataclass(entry.type):
            yield from _keys(entry.type, f"{prefix}{entry.name}.")


def compose(overrides: Sequence[str], config_dir: str | Path | None = None) -> DictConfig:
    """The whole config, `hydra` included. It leaves a calling Hydra application undisturbed."""
    register()
    if config_dir:
        if not (folder := Path(config_dir).resolve()).is_dir():
            raise HerError(f"--config-dir {config_dir} is not a folder")
        overrides = [f"hydra.searchpath=['file://{folder}']", *overrides]
    outer = GlobalHydra.instance().hydra
    GlobalHydra.instance().clear()
    try:
        with explained(), hydra.initialize_config_module(CONFIGS):
            return hydra.compose("config", list(overrides), return_hydra_config=True)
    finally:
        GlobalHydra.instance().hydra = outer


def resolved(config: DictConfig) -> dict[str, Any]:
    """Plain values that mean the same from any folder."""
    with explained():
        keys = [str(key) for key in config if key != "hydra"]
        values: Any = OmegaConf.to_container(
            OmegaConf.masked_copy(config, keys), resolve=True, throw_on_missing=True
        )
    for section, key in PATH_KEYS:
        if (source := values[section][key]) and Path(source).exists():
            values[section][key] = str(Path(source).absolute())
    return dict(values)


def _dotted(overrides: Sequence[str]) -> DictConfig:
    return OmegaConf.from_dotlist([override.lstrip("+") for override in overrides])


def to_settings(config: Any, overrides: Sequence[str] = ()) -> Settings:
    """From a composed config, or a stored one with dotted `overrides`."""
    with explained():
        config = resolved(config) if isinstance(config, DictConfig) else config
        settings = OmegaConf.to_object(OmegaConf.merge(Settings, config, _dotted(overrides)))
    assert isinstance(settings, Settings)
    validate(settings)
    return settings


def override_task(task: Task, overrides: Sequence[str]) -> Task:
    """A stored task with the user's `env.*` overrides. It imports no module they did not name."""
    for override in overrides:
        if not re.match(r"\+*env\.[\w.]+=|env=", override):
            raise HerError(f"{override} is not an override of the form env=NAME or env.KEY=VALUE")
    if any(override.startswith("env=") for override in overrides):
        return to_settings(compose(overrides)).env
    if not any(override.lstrip("+").startswith("env.id=") for override in overrides):
        require_vouching(code_named_by(task.id), overrides)
    with explained():
        merged = OmegaConf.merge({"env": OmegaConf.structured(task)}, _dotted(overrides))
        changed = OmegaConf.to_object(merged.env)
    assert isinstance(changed, Task)
    return changed


def require_vouching(imports: Sequence[str], overrides: Sequence[str]) -> None:
    if unnamed := [setting for setting in imports if setting not in overrides]:
        raise HerError(
            f"this file asks to import a module; if you trust it, add {' '.join(unnamed)}"
        )
