"""`her check`: says what is wrong with an environment, or what training will make of it."""

from pathlib import Path

from her.config import compose, to_settings
from her.envs.catalogue import inspect_task
from her.runs.terminal import log_to_terminal


def main(overrides: list[str], config_dir: Path | None) -> None:
    log_to_terminal()
    task = to_settings(compose(overrides, config_dir)).env
    findings = inspect_task(task)
    spec, has_success, effector = findings.spec, findings.has_success, findings.effector
    actions = f"{spec.action_size} continuous; use agent=ddpg, td3, sac or tqc"
    facts = {
        "observation": f"{spec.observation_size} values",
        "goal": f"{spec.goal_size} values; relabelling is right"
        if spec.goal_size
        else "none; hindsight is off",
        "actions": f"{spec.choices} discrete; use agent=dqn" if spec.discrete else actions,
        "episodes": f"up to {spec.horizon} steps",
        "success": "reported" if has_success else "not reported; add is_success to info to see it",
    }
    if findings.shows_goal:
        facts["goal"] = "the pictures show it; leave it out of them, or use replay.strategy=none"
    if spec.pictures:
        facts["pictures"] = ", ".join(f"{p.name} {tuple(p.shape)}".strip() for p in spec.pictures)
    if spec.hides_state:
        facts["the actor"] = "reads " + ", ".join(
            leaf.name or "the picture" for leaf in spec.sensed
        )
    if spec.info:
        facts["reward"] = f"reads {', '.join(str(leaf.path[0]) for leaf in spec.info)} from info"
    if effector:
        facts["effector"] = f"observation[{effector.start}:{effector.start + spec.goal_size}]"
    print(f"{task.id} is ready to train.")
    for name, fact in facts.items():
        print(f"  {name:<12}{fact}")
