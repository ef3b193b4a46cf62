"""The type and the allowed range of every setting. Defaults and meanings are in `conf/`."""

import math
import re
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any

from her.envs.base import Task
from her.errors import HerError


def within(low: float, high: float = math.inf, above: bool = False, below: bool = False) -> Any:
    """A number from `low` to `high`; `above` and `below` exclude those ends."""
    wanted = f"{'above' if above else 'at least'} {low:,}"
    if high < math.inf:
        wanted += f" and {'below' if below else 'at most'} {high:,}"

    def allows(value: float) -> bool:
        excluded = (above and value == low) or (below and value == high)
        return low <= value <= high and math.isfinite(value) and not excluded

    return field(metadata={"allows": allows, "wanted": wanted})


def one_of(*choices: str) -> Any:
    wanted = f"one of {', '.join(choices)}"
    return field(metadata={"allows": choices.__contains__, "wanted": wanted})


@dataclass(kw_only=True)
class TrainSettings:
    steps: int = within(1)
    stop_at: float | None = within(0, 1, above=True)
    threads: int | None = within(1, 1024)
    round_episodes: int = within(1, 10_000)
    episode_steps: int | None = within(1)
    strike_steps: int | None = within(1)
    patience: int | None = within(0)
    warmup_steps: int = within(0)
    updates_per_step: float | None = within(0, 1000, above=True)
    start_from: str | None
    simulator_timeout: float = within(0, above=True)


@dataclass(kw_only=True)
class EvalSettings:
    every: int | None = within(1)
    episodes: int = within(0, 100_000)
    video_every: int | None = within(1)


@dataclass(kw_only=True)
class CheckpointSettings:
    every: int = within(1)


@dataclass(kw_only=True)
class AgentSettings:
    name: str = one_of("ddpg", "td3", "sac", "tqc", "dqn")
    inputs: str = one_of("plain", "relative", "geometric")
    mirror: bool
    width: int = within(1, 8192)
    depth: int = within(1, 32)
    layer_norm: bool
    smooth_critic: bool
    precision: str = one_of("auto", "fp32", "bf16")
    batch_size: int = within(1, 65_536)
    discount: float | None = within(0, 1, below=True)
    learning_rate: float = within(0, above=True)
    settle_updates: int | None = within(1)
    pessimistic_start: bool
    target_every: int = within(1)
    target_rate: float = within(0, 1, above=True)
    actor_every: int = within(1)
    action_penalty: float = within(0)
    target_actor: bool
    target_noise: float = within(0)
    average_policy: bool
    critics: int = within(1, 32)
    quantiles: int = within(1, 256)
    dropped_quantiles: int = within(0)
    temperature: float = within(0, above=True)


@dataclass(kw_only=True)
class EncoderSettings:
    history: int = within(1, 64)
    last_action: bool
    last_reward: bool
    lstm: int = within(0, 4096)
    sequence: int = within(2, 10_000)
    features: int = within(1, 4096)
    shift: float = within(0, 0.5)
    learning_rate: float = within(0, above=True)
    privileged_critic: bool | None
    pixel_change: float = within(0)
    reward_prediction: float = within(0)

    @property
    def remembers(self) -> bool:
        return self.history > 1 or self.last_action or self.last_reward or self.lstm > 0


@dataclass(kw_only=True)
class ExplorationSettings:
    noise: float = within(0)
    final_noise: float | None = within(0)
    noise_kind: str = one_of("gaussian", "ornstein_uhlenbeck")
    noise_pull: float = within(0, 1, above=True)
    random_share: float = within(0, 1)
    final_random_share: float | None = within(0, 1)
    decay_steps: int = within(1)
    hold_steps: int = within(1)
    guide_share: float | None = within(0, 1)
    guide_distance: float | None = within(0, above=True)
    guide_steps: int | None = within(1)
    curriculum: float | None = within(0, 1, above=True)


@dataclass(kw_only=True)
class ReplaySettings:
    capacity: int | None = within(1)
    strategy: str = one_of("future", "final", "episode", "random", "none")
    hindsight_share: float = within(0, 1)
    task_goal_share: float = within(0, 1)
    jitter: float | None = within(0)
    nearby_share: float = within(0, 1)
    return_steps: float | None = within(1, 100)
    success_bonus: float | None = within(0)
    moved_share: float = within(0, 1)
    met_weight: float = within(0, 1, above=True)
    rewarded_share: float | None = within(0, 1, above=True, below=True)
    error_priority: float = within(0, 1)


@dataclass(kw_only=True)
class DemonstrationSettings:
    dataset: str | None
    share: float = within(0, 1, above=True)
    clone_updates: int = within(0)
    clone_weight: float = within(0)
    expert: str | None
    expert_share: float = within(0, 1, above=True)
    expert_steps: int = within(1)
    advice_weight: float = within(0)


@dataclass(kw_only=True)
class WandbSettings:
    project: str
    entity: str | None
    group: str | None
    tags: list[str]
    mode: str = one_of("auto", "offline")


@dataclass(kw_only=True)
class LoggerSettings:
    wandb: WandbSettings | None = None
    tensorboard: bool = False


@dataclass(kw_only=True)
class SearchSettings:
    objective: str = one_of("area", "steps")
    target: float = within(0, 1, above=True)
    seeds: int = within(1, 1000)


@dataclass(kw_only=True)
class Settings:
    env: Task
    recipe: str
    seed: int = within(0)
    device: str = one_of("auto", "cpu", "cuda")
    train: TrainSettings
    eval: EvalSettings
    checkpoint: CheckpointSettings
    agent: AgentSettings
    encoder: EncoderSettings
    exploration: ExplorationSettings
    replay: ReplaySettings
    demonstrations: DemonstrationSettings
    logger: LoggerSettings
    search: SearchSettings


def is_function(expert: str) -> bool:
    """Whether it reads `module:function`, rather than naming a policy."""
    return bool(re.fullmatch(r"(?!pretrained:|scripted:)[\w.]+:[\w.]+", expert))


def code_named_by(task_id: str, expert: str | None = None) -> list[str]:
    """The settings that import a module, as the overrides with which a user vouches for them."""
    named = [f"env.id={task_id}"] if ":" in task_id else []
    return named + ([f"demonstrations.expert={expert}"] if expert and is_function(expert) else [])


def validate(settings: Settings) -> None:
    """Refuses impossible values, by key."""
    _check_ranges(settings, "")
    agent, replay = settings.agent, settings.replay
    if replay.hindsight_share + replay.task_goal_share > 1 + 1e-9:
        raise HerError(
            f"replay.hindsight_share={replay.hindsight_share:g} and"
            f" replay.task_goal_share={replay.task_goal_share:g} add up to more than 1; lower one"
        )
    if agent.dropped_quantiles >= agent.quantiles:
        raise HerError("agent.dropped_quantiles must be below agent.quantiles")
    if settings.demonstrations.advice_weight and not settings.demonstrations.expert:
        raise HerError("demonstrations.advice_weight needs a demonstrations.expert")
    if settings.train.stop_at and not settings.eval.episodes:
        raise HerError("train.stop_at needs evaluations, but eval.episodes is 0")


def _check_ranges(section: Any, prefix: str) -> None:
    for entry in fields(section):
        key, value = prefix + entry.name, getattr(section, entry.name)
        if is_dataclass(value):
            _check_ranges(value, key + ".")
        elif entry.metadata and value is not None and not entry.metadata["allows"](value):
            raise HerError(f"{key} must be {entry.metadata['wanted']}, not {value}")
