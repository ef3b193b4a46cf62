"""From a task's description to its environments."""

from her.envs.base import Envs, Task
from her.envs.bitflip import BitFlip
from her.envs.checks import Findings, describe, examine
from her.envs.gym import GymEnvs, make_env
from her.envs.spec import Spec


def inspect_task(task: Task) -> Findings:
    if task.bits is None:
        findings = examine(task)
    else:
        findings = Findings(BitFlip(task.bits).spec, BitFlip.rules, has_success=True)
    if task.knowledge:
        spec = findings.spec
        task.knowledge.check(spec.observation_size, spec.goal_size, spec.action_size)
    return findings


def describe_task(task: Task) -> Spec:
    return describe(task, make_env(task)) if task.bits is None else BitFlip(task.bits).spec


def make_envs(task: Task, spec: Spec) -> Envs:
    return GymEnvs(task, spec) if task.bits is None else BitFlip(task.bits)
