"""What the learning benchmark trains."""

from typing import NamedTuple

FIVE, THREE = (30, 31, 32, 33, 34), (30, 31, 32)  # settings were tuned on others
TEN = tuple(range(30, 40))  # likewise
LATE = (40, 41, 42)  # likewise, and unseen when the settings last changed
LATEST = (50, 51, 52, 53, 54)  # likewise, for Push and Slide
EARLY = (10, 11, 12)  # as good, for cases whose settings have not changed since
SOLVED = "train.stop_at=0.95"  # above 90%, so that fresh episodes still give that


class Case(NamedTuple):
    overrides: str
    seeds: tuple[int, ...] = THREE
    cores: int = 1  # with two, it needs an idle machine
    episodes: int = 100
    continues: str | None = None  # the case whose run this one resumes
    policy: str = "latest"
    shown: int = 0  # episodes of the task's scripted controller to learn from


PLAIN_SAMPLING = "replay.moved_share=0 replay.met_weight=1 replay.jitter=0 replay.nearby_share=0"
ABLATIONS = {
    "all": "",
    "no-knowledge": "agent.inputs=relative agent.mirror=false",
    "no-turning": "env.knowledge.turns=false",
    "no-mirror": "agent.mirror=false",
    "no-guide": "exploration.guide_share=0",
    "one-step-returns": "replay.return_steps=1",
    "no-moved-priority": "replay.moved_share=0",
    "met-goals-in-full": "replay.met_weight=1",
    "no-goal-scatter": "replay.jitter=0 replay.nearby_share=0",
    "plain-sampling": PLAIN_SAMPLING,
    "plain-sampling-no-guide": f"{PLAIN_SAMPLING} exploration.guide_share=0",
    "no-task-goals": "replay.task_goal_share=0",
    "with-balance": "replay.rewarded_share=0.3",
    "with-error-priority": "replay.error_priority=0.6",
    "with-curriculum": "exploration.curriculum=0.5",
}
GOAL_TASKS = {
    "maze": "PointMaze_UMaze-v3",
    "maze-episodic": "PointMaze_UMaze-v3 +env.kwargs.continuing_task=false",
    "panda-reach": "panda_gym:PandaReach-v3",
    "panda-push": "panda_gym:PandaPush-v3",
    "parking": "highway_env:parking-v0",
}
BLIND_PENDULUM = "env=gym env.id=benchmarks.tasks:BlindPendulum-v0 train.steps=12000"
MEMORIES = {"plain": "", "history": "encoder.history=3", "lstm": "encoder.lstm=32"}
FOR_THE_HAND = """
    agent.width=128 agent.action_penalty=0.3 train.updates_per_step=1.5
    replay.jitter=0 replay.nearby_share=0 replay.return_steps=1
"""
EASY = {"reach": FIVE, "push": LATEST, "pick_and_place": FIVE}
WHOLE_BUDGET = "train.stop_at=null"
CASES = {
    **{task: Case(f"env={task} {SOLVED}", EASY[task], cores=2, episodes=200) for task in EASY},
    **{f"{t}.end": Case(WHOLE_BUDGET, EASY[t], episodes=200, continues=t) for t in EASY},
    "slide": Case(f"env=slide {SOLVED}", LATEST[:3], episodes=300),
    "slide.end": Case(WHOLE_BUDGET, LATEST[:3], episodes=300, continues="slide"),
    "slide.long": Case("train.steps=1000000", LATEST[:1], episodes=300, continues="slide.end"),
    "general.reach": Case(f"recipe=general {SOLVED}", LATE),
    "general.push": Case(f"env=push recipe=general train.steps=39900 {SOLVED}", LATE),
    "general.pick_and_place": Case(f"env=pick_and_place recipe=general {SOLVED}", LATE),
    "paper.reach": Case(f"recipe=paper {SOLVED}", EARLY),
    "paper.reach-no-hindsight": Case(f"recipe=paper replay.strategy=none {SOLVED}", EARLY),
    **{
        f"ablation.{name}": Case(f"env=push train.steps=1000 eval.episodes=0 {change}", TEN)
        for name, change in ABLATIONS.items()
    },
    **{
        f"agents.{task}-{agent}": Case(f"env={task} agent={agent} {SOLVED}", EARLY)
        for task in ("reach", "push")
        for agent in ("td3", "sac", "tqc")
    },
    **{
        f"plain.pendulum-{agent}": Case(
            f"env=gym env.id=Pendulum-v1 agent={agent} train.steps=4000", policy="best"
        )
        for agent in ("ddpg", "td3", "sac", "tqc")
    },
    "plain.cartpole": Case(
        "env=gym env.id=CartPole-v1 agent=dqn train.steps=50000", EARLY, policy="best"
    ),
    "bitflip.50": Case("env=bitflip env.bits=50 agent=dqn", episodes=1000),
    "bitflip.20-no-hindsight": Case(
        "env=bitflip env.bits=20 agent=dqn replay.strategy=none", EARLY
    ),
    **{
        f"goals.{name}": Case(f"env=gym env.id={task} recipe=general {SOLVED}")
        for name, task in GOAL_TASKS.items()
    },
    "goals.panda-push.on": Case(
        f"train.steps=50000 env.id={GOAL_TASKS['panda-push']} {WHOLE_BUDGET}",
        continues="goals.panda-push",
    ),
    "senses.reach-camera": Case(f"env=reach_camera {SOLVED}"),
    "senses.push-camera": Case(f"env=push_camera {SOLVED}"),
    "senses.catch": Case("env=gym env.id=benchmarks.tasks:Catch-v0 agent=dqn train.stop_at=0.99"),
    **{
        f"senses.blind-pendulum-{name}": Case(f"{BLIND_PENDULUM} {memory}", policy="best")
        for name, memory in MEMORIES.items()
    },
    "taught.pick_and_place": Case(f"env=pick_and_place eval.every=500 {SOLVED}", shown=25),
    "goals.hand-reach": Case(f"env=gym env.id=HandReach-v3 train.steps=30000 {FOR_THE_HAND}"),
}
