"""Episodes to and from Minari datasets."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from her.data import Episodes
from her.envs.base import Observation, Task
from her.envs.gym import SUCCESS_KEYS, make_env
from her.envs.leaves import flatten, unflatten
from her.envs.spaces import spec_of_spaces
from her.envs.spec import Spec
from her.errors import HerError, require

EXTRA = "demonstrations"


def write_dataset(
    path: Path, task: Task, spec: Spec, played: Iterable[Episodes], seed: int
) -> None:
    """`path` appears only once the dataset is whole. Episodes have seeds from `seed` up."""
    import minari
    from minari.data_collector import EpisodeBuffer

    def buffer(number: int, one: Episodes) -> Any:
        steps, seen = one.after, Observation._make([*(part[0] for part in one[:3]), one.picture])
        infos = unflatten(spec.info, steps.info)
        if not np.isnan(steps.success).all():
            infos[SUCCESS_KEYS[0]] = steps.success
        return EpisodeBuffer(
            seed=number,
            observations=spec.unflatten(seen, slice(None)),
            actions=spec.scale(one.action[0]),
            rewards=steps.reward.tolist(),
            terminations=steps.terminated.tolist(),
            truncations=steps.truncated.tolist(),
            # Minari expects an entry for the reset too.
            infos={key: np.insert(values, 0, 0, axis=0) for key, values in infos.items()},
        )

    env = make_env(task)
    # Gymnasium cannot write down an environment that was registered by its class.
    recipe = env.spec if env.spec and isinstance(env.spec.entry_point, str) else None
    with TemporaryDirectory(prefix=".partial-", dir=path.absolute().parent) as partial:
        whole = Path(partial, "dataset")
        whole.mkdir()
        storage = minari.dataset.minari_storage.MinariStorage.new(
            whole / "data", env.observation_space, env.action_space, recipe, jpeg_encoding=False
        )
        storage.update_metadata({"dataset_id": path.name, "minari_version": minari.__version__})
        each = (one for episodes in played for one in episodes.split())
        storage.update_episodes(buffer(number, one) for number, one in enumerate(each, seed))
        whole.rename(path)


def read_dataset(name: str, task: Task, spec: Spec) -> tuple[int, Iterator[Episodes]]:
    """A folder, or an id in Minari's own folder: how many observations it has, and its episodes."""
    require("minari", "reading it", EXTRA)
    import minari

    home = Path(os.environ.get("MINARI_DATASETS_PATH", "~/.minari/datasets")).expanduser()
    places = Path(name).expanduser() / "data", Path(name).expanduser(), home / name / "data"
    folder = next((place for place in places if (place / "metadata.json").exists()), None)
    if not folder:
        raise HerError(f"there is no Minari dataset in {name}, or under that id in {home}")
    metadata = minari.dataset.minari_storage.MinariStorage.read_raw_metadata(folder)
    # Without them, Minari would import and run the environment that the file names.
    if not {"observation_space", "action_space"} <= metadata.keys():
        raise HerError("it does not state its observation and action spaces")
    dataset = minari.MinariDataset(folder)
    if not dataset.total_steps:
        raise HerError("it holds no steps")
    found = spec_of_spaces(task, dataset.observation_space, dataset.action_space)
    if not (found.offers(spec) and spec.offers(found)):
        raise HerError(f"it has {found.in_words()}, but {task.id} has {spec.in_words()}")
    episodes = (_episode(spec, episode) for episode in dataset.iterate_episodes())
    return dataset.total_steps + dataset.total_episodes, episodes


def _episode(spec: Spec, episode: Any) -> Episodes:
    steps, infos = len(episode.rewards), episode.infos or {}
    if missing := [leaf.path[0] for leaf in spec.info if leaf.path[0] not in infos]:
        raise HerError(f"its infos lack {missing[0]!r}, which the reward reads")
    unknown = np.full(steps, np.nan)
    *seen, picture = spec.flatten(episode.observations)
    columns = (
        *seen,
        spec.unscale(episode.actions),
        np.float32(episode.rewards),
        np.asarray(episode.terminations, bool),
        next((infos[key][-steps:] for key in SUCCESS_KEYS if key in infos), unknown),
        flatten(spec.info, infos)[-steps:] if spec.info else np.zeros((steps, 0), np.float32),
        steps,
    )
    if not all(np.isfinite(column).all() for column in columns[:5]):
        raise HerError(f"its episode {episode.id} holds NaN or infinity")
    return Episodes._make([*(np.asarray(column)[None] for column in columns), picture])
