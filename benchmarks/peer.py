"""Stable-Baselines3's side of each comparison. Run as `python -m benchmarks.peer JOB ...`."""

import json
import sys
import time
import timeit
from typing import Any

import gymnasium
import sb3_contrib
import stable_baselines3 as sb3
import torch
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.noise import NormalActionNoise
from stable_baselines3.common.vec_env import VecNormalize

from benchmarks.turns import take_turns
from her.envs.base import Task
from her.envs.gym import make_env

AGENTS = {"ddpg": sb3.DDPG, "td3": sb3.TD3, "sac": sb3.SAC, "tqc": sb3_contrib.TQC, "dqn": sb3.DQN}
HINDSIGHT = {"replay_buffer_class": sb3.HerReplayBuffer}  # four future goals to one real goal


def twin(agent: str, task: str, layers: list[int], **settings: Any) -> Any:
    env = make_env(Task(task, task))
    has_goals = isinstance(env.observation_space, gymnasium.spaces.Dict)
    return AGENTS[agent](
        "MultiInputPolicy" if has_goals else "MlpPolicy",
        env,
        policy_kwargs={"net_arch": layers},
        **(HINDSIGHT if has_goals else {}),
        **{"batch_size": 256, "seed": 10, **settings},
    )


def steps_per_second(steps: str) -> float:
    """DDPG with hindsight on Push, once the warm-up is over."""
    model = twin("ddpg", "FetchPush-v4", [256] * 3, learning_starts=100).learn(200)
    started = time.monotonic()
    model.learn(int(steps), reset_num_timesteps=False)
    return int(steps) / (time.monotonic() - started)


def updates(agent: str, task: str) -> None:
    model = twin(agent, task, [256] * 3, learning_starts=500).learn(520)

    def work(count: int = 32) -> int:
        model.train(count, 256)
        return count

    take_turns(work)


def predict_microseconds() -> float:
    model = twin("ddpg", "FetchPush-v4", [64] * 3)
    seen = gymnasium.make("FetchPush-v4").reset(seed=0)[0]
    return 1e3 * min(timeit.repeat(lambda: model.predict(seen, deterministic=True), number=1000))


def _until(model: Any, task: str, every: int, is_enough: Any, seen_as: Any = lambda o: o) -> int:
    """Trains until 20 episodes, and then 100 more, pass `is_enough(successes, returns)`."""
    env = make_env(Task(task, task))

    def passes(episodes: int) -> bool:
        successes, total = 0.0, 0.0
        for _ in range(episodes):
            seen, ended = env.reset()[0], False
            while not ended:
                action = model.predict(seen_as(seen), deterministic=True)[0]
                seen, reward, _, ended, info = env.step(action)
                total += float(reward)
            successes += float(info.get("is_success", 0))
        return bool(is_enough(successes / episodes, total / episodes))

    env.reset(seed=0)
    while model.num_timesteps < 30_000:
        model.learn(every, reset_num_timesteps=False)
        if passes(20) and passes(100):
            break
    return int(model.num_timesteps)


def zoo_reach() -> int:
    """The RL Zoo's TQC preset for Reach, to 90%. Returns the steps."""
    task = "FetchReach-v4"
    env = VecNormalize(make_vec_env(lambda: make_env(Task(task, task))), gamma=0.95)
    model = sb3_contrib.TQC(
        "MultiInputPolicy", env, learning_starts=1000, gamma=0.95, learning_rate=1e-3, seed=10,
        policy_kwargs={"net_arch": [64, 64], "n_critics": 1}, **HINDSIGHT,
    )  # fmt: skip
    return _until(model, task, 1000, lambda success, _: success >= 0.9, env.normalize_obs)


def pendulum(agent: str) -> int:
    """The steps to a return of -200, with its default networks and a learning rate of 0.001."""
    if agent in ("sac", "tqc"):
        model = twin(agent, "Pendulum-v1", [256, 256], learning_rate=1e-3)
    else:
        noise = NormalActionNoise(torch.zeros(1).numpy(), torch.full([1], 0.1).numpy())
        model = twin(agent, "Pendulum-v1", [400, 300], gamma=0.98, action_noise=noise)
    return _until(model, "Pendulum-v1", 1000, lambda _, return_: return_ > -200)


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
