"""Settings in, objects out."""

import dataclasses
import logging

import torch

from her.agents.actor_critic import ActorCritic, Estimator
from her.agents.core import Agent, Imitation
from her.agents.curriculum import Curriculum
from her.agents.ddpg import DeterministicActor, LowestCritic
from her.agents.dqn import DQN
from her.agents.lanes import TwoLanes, gain_in_lanes
from her.agents.perception import Perception
from her.agents.sac import MaximumEntropyActor
from her.agents.tqc import TruncatedQuantiles
from her.agents.workbench import Workbench
from her.collector import Collector, Expert
from her.envs.checks import PROBE_STEPS, Findings
from her.envs.effector import Effector
from her.envs.knowledge import NEAR
from her.envs.outcome import Outcome
from her.envs.spec import Spec
from her.errors import HerError
from her.evaluation import Evaluator
from her.fit import episode_steps, foresees_rest, needs_encoder
from her.learner import Learner
from her.machine import Machine
from her.networks.coasting import Coasting
from her.networks.inputs import View
from her.networks.policy import Policy
from her.reaching import Reaching
from her.replay.buffer import ReplayBuffer
from her.replay.demonstrations import WithDemonstrations
from her.replay.store import Store, row_count
from her.runs.folder import RunFolder
from her.seeds import Stream, generator
from her.settings import Settings
from her.simulators import Simulators
from her.teaching import Teaching
from her.trainer import Every, Trainer

log = logging.getLogger(__name__)
CRITIC_HEAD_START = 2000  # updates; a fresh critic would undo a loaded policy


def build_agent(settings: Settings, spec: Spec, view: View, machine: Machine) -> Agent:
    agent = settings.agent
    rng = generator(settings.seed, Stream.AGENT)
    bench = Workbench(
        agent, torch.device(machine.device), machine.dtype, rng, machine.learner_threads
    )
    perception = None
    if needs_encoder(settings, spec):
        perception = Perception(settings.encoder, spec, view, bench)
    if agent.name == "dqn":
        return DQN(settings.env, spec, view, bench, perception)
    actor = MaximumEntropyActor if agent.name in ("sac", "tqc") else DeterministicActor
    estimator: Estimator = LowestCritic(judges=1 if agent.name == "td3" else None)
    if agent.quantiles > 1:
        estimator = TruncatedQuantiles(agent.dropped_quantiles)
    shown = settings.demonstrations
    is_plain = actor is DeterministicActor and not (perception or shown.dataset or shown.expert)
    kind = TwoLanes if is_plain and gain_in_lanes(bench) else ActorCritic
    return kind(settings.env, spec, view, bench, actor, estimator, perception)


def build_replay(settings: Settings, findings: Findings) -> ReplayBuffer:
    assert settings.agent.discount is not None
    assert settings.replay.capacity
    rows = row_count(settings.replay.capacity, episode_steps(settings, findings.spec.horizon))
    store = Store(findings.spec, rows, Outcome(findings.rules))
    rng = generator(settings.seed, Stream.REPLAY)
    encoder = settings.encoder if needs_encoder(settings, findings.spec) else None
    return ReplayBuffer(store, settings.replay, settings.agent.discount, rng, encoder)


def build_coasting(settings: Settings) -> Coasting | None:
    known = settings.env.knowledge
    return Coasting(known.gripper, known.coasts) if known and foresees_rest(settings) else None


def build_trainer(
    settings: Settings,
    findings: Findings,
    machine: Machine,
    simulators: Simulators,
    folder: RunFolder,
    start: Policy | None,
    teaching: Teaching,
) -> Trainer:
    """`start` is a policy to go on from."""
    spec, train, exploration = findings.spec, settings.train, settings.exploration
    effector, probe_steps = _effector(settings, findings)
    view = View(settings.agent.inputs, effector, build_coasting(settings))
    if start:
        _check_inputs_agree(start, settings)
        view = view if spec.hides_state else start.view
    agent = build_agent(settings, spec, view, machine)
    if start:
        agent.adopt(start, CRITIC_HEAD_START)
    own, shown = build_replay(settings, findings), settings.demonstrations
    own.store.foresee(view.coasting)
    replay: ReplayBuffer | WithDemonstrations = own
    if teaching.demonstrations:
        teaching.demonstrations.foresee(view.coasting)
        replay = WithDemonstrations(own, teaching.demonstrations, shown.share)
        agent.imitation = Imitation(shown.clone_updates, shown.clone_weight)
    expert = None
    if teaching.expert:
        guest = teaching.expert.fitted(settings.env, spec)
        expert = Expert(guest, shown.expert_share, shown.expert_steps)
        if shown.advice_weight:
            agent.imitation = Imitation(agent.imitation.updates, shown.advice_weight, guest)
    # A policy that starts out skilled plays its warm-up itself.
    is_skilled = start or agent.imitation.updates
    playing = dataclasses.replace(train, warmup_steps=0) if is_skilled else train

    reaching = curriculum = None
    if effector and exploration.guide_share:
        rng = generator(settings.seed, Stream.GUIDE)
        bench = Workbench(settings.agent, torch.device("cpu"), torch.float32, rng)
        effector = dataclasses.replace(effector, near=exploration.guide_distance or effector.near)
        reaching = Reaching(settings.env, spec, effector, bench)
    if exploration.curriculum:
        curriculum = Curriculum(exploration.curriculum, findings.rules.reward)
    collector = Collector(
        simulators,
        agent.policy(),
        playing,
        exploration,
        settings.seed,
        reaching,
        curriculum,
        expert,
        findings.rules.reward,
    )
    collector.steps = probe_steps
    assert settings.eval.every is not None
    assert train.updates_per_step is not None
    return Trainer(
        collector,
        Learner(agent, replay, train.updates_per_step, train.warmup_steps),
        Evaluator(settings.eval, train.stop_at, settings.seed, simulators, folder),
        folder,
        evaluations=Every(settings.eval.every, probe_steps),
        checkpoints=Every(settings.checkpoint.every, probe_steps),
        budget=train.steps,
    )


def _effector(settings: Settings, findings: Findings) -> tuple[Effector | None, int]:
    """The declared gripper or a discovered one, and the environment steps spent finding it."""
    inputs, knowledge = settings.agent.inputs, settings.env.knowledge
    if inputs == "geometric" and knowledge:
        return Effector(knowledge.gripper, [0, 1, 2], NEAR), 0
    if not findings.effector or (inputs == "plain" and not settings.exploration.guide_share):
        return None, 0
    start, size = findings.effector.start, findings.spec.goal_size
    log.info("Random steps show that observation[%d:%d] can move the object.", start, start + size)
    return findings.effector, PROBE_STEPS


def _check_inputs_agree(start: Policy, settings: Settings) -> None:
    if start.view.kind == "geometric" and start.task.knowledge != settings.env.knowledge:
        raise HerError(
            f"train.start_from sees its task through the env.knowledge of {start.task.name},"
            " which differs from this run's; start from a policy of recipe=general"
        )
