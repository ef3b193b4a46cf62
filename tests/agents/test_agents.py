import os

import numpy as np
import pytest
import torch
from helpers import POINT, TOY, command, fresh, prepared, random_episodes
from torch import distributions

from her.agents import actor_critic
from her.agents.optimiser import Adam
from her.agents.tqc import TruncatedQuantiles
from her.machine import choose_machine
from her.networks import wide
from her.networks.critics import gain_abreast
from her.networks.inputs import turn
from her.networks.mlp import MLP

POINT_TASK = ("env=gym", POINT)


def test_adam_matches_torchs_own():
    torch.manual_seed(0)
    ours, theirs, inputs = torch.nn.Linear(3, 2), torch.nn.Linear(3, 2), torch.randn(8, 3)
    theirs.load_state_dict(ours.state_dict())
    adam, reference = Adam(ours.parameters(), 0.02), torch.optim.Adam(theirs.parameters(), 0.01)
    for _ in range(20):
        adam.minimise(ours(inputs).square().mean(), pace=0.5)
        reference.zero_grad()
        theirs(inputs).square().mean().backward()
        reference.step()
    torch.testing.assert_close(ours.weight, theirs.weight)


@pytest.mark.parametrize("name", ["ddpg", "td3"])
def test_the_td_error_follows_its_equation_and_targets_are_bounded(name):
    agent, replay = fresh(*POINT_TASK, f"agent={name}", "agent.target_noise=0")
    rows = agent._encode(replay.sample(16))
    rows.reward[0], rows.reward[1], rows.discount[2] = 50, -50, 0
    actor = agent.acting.target if name == "td3" else agent.acting.online
    with torch.no_grad():
        later = agent.critic.target(rows.after, actor(rows.after).tanh()).amin(dim=1)
        target = (rows.reward + rows.discount * later).clamp(-10, 0)[:, 0]
        expected = target - agent.critic.online(rows.before, rows.action).mean(dim=(1, 2))
    torch.testing.assert_close(agent.update(rows, 1.0)[0], expected)


def test_dqn_chooses_with_the_trained_network_and_values_with_the_frozen_one():
    options = "agent.learning_rate=0.05", "agent.batch_size=64", "agent.target_every=4"
    agent, replay = fresh("env=bitflip", "env.bits=5", "agent=dqn", *options)
    every, action_values, disagreements = torch.arange(64), agent.action_values, 0
    for rows in agent._minibatches(replay.sample(64 * 9)):  # over two moves of the frozen one
        with torch.no_grad():
            now, later = (action_values(agent.acting.online, x) for x in (rows.before, rows.after))
            frozen = action_values(agent.acting.target, rows.after)
            target = rows.reward[:, 0] + rows.discount[:, 0] * frozen[every, later.argmax(1)]
            torch.testing.assert_close(now.mean(1), agent.acting.online(rows.before)[:, -1])
        disagreements += (later.argmax(1) != frozen.argmax(1)).sum()
        error, logged = agent.update(rows, 1.0)
        taken = now[every, rows.action[:, 0].long()]
        torch.testing.assert_close(error, target.clamp(-10, 0) - taken)
        torch.testing.assert_close(logged["train/max_q"], now.amax(1))
        agent.updates += 1
        if agent.updates % 4 == 0:
            agent.acting.move_target(1.0)
    assert disagreements


def test_sacs_log_density_matches_torch_distributions():
    agent, replay = fresh(*POINT_TASK, "agent=sac")
    inputs = agent._encode(replay.sample(16)).before
    action, log_density = agent.actor.sample(inputs)
    mean, log_spread = agent.acting.online(inputs).chunk(2, dim=1)
    normal = distributions.Normal(mean, log_spread.exp())
    squashed = distributions.TransformedDistribution(normal, distributions.TanhTransform())
    torch.testing.assert_close(
        log_density[:, 0], squashed.log_prob(action).sum(1), atol=1e-3, rtol=0
    )
    assert agent.actor.log_temperature.exp() < agent.settings.temperature, (
        "entropy is above its target"
    )


def test_tqcs_slope_is_that_of_the_plain_quantile_huber_loss():
    torch.manual_seed(0)
    values, targets = torch.randn(4, 2, 5, requires_grad=True), 2 * torch.randn(4, 8)
    error = targets[:, None, None] - values[..., None]
    level = torch.tensor([0.1, 0.3, 0.5, 0.7, 0.9])[:, None]
    huber = torch.where(error.abs() < 1, error**2 / 2, error.abs() - 0.5)
    plain = ((level - (error < 0).float()).abs() * huber).mean()
    ours = TruncatedQuantiles(1).loss(values, targets).mean()
    torch.testing.assert_close(*(torch.autograd.grad(loss, values) for loss in (ours, plain)))
    kept = TruncatedQuantiles(1).cautious(values.detach())
    torch.testing.assert_close(kept, values.detach().flatten(1).sort().values[:, :8])


def test_an_actor_comes_back_from_saturation():
    actor = fresh("agent.action_penalty=0", "agent.learning_rate=0.05")[0].actor
    actor.network.online.layers[-1][1].data.fill_(30)  # where tanh's slope is exactly 0
    inputs = torch.zeros(1, actor.network.online.layers[0][0].shape[1])
    for _ in range(200):
        actor.improve(inputs, lambda action: -action.square(), 1.0)
    assert actor.next_action(inputs)[0].abs().max() < 0.5


@pytest.mark.parametrize("env", ["push", "slide"])
def test_the_frozen_policy_acts_as_the_trained_actor_does(env):
    agent, replay = fresh(f"env={env}")
    seen = replay.sample(32).before
    inputs, heading = agent.inputs(seen)
    actions = agent.policy().act(seen)
    with torch.no_grad():
        expected = agent.actor.next_action(torch.from_numpy(agent.normaliser(inputs)))[0].numpy()
    assert turn(actions, heading, -1) == pytest.approx(expected, abs=1e-5)


def test_an_action_does_not_depend_on_the_other_rows():
    agent, replay = fresh("env=push")
    seen, policy = replay.sample(37).before, agent.policy()
    alone = [policy.act(type(seen)(*(part[[row]] for part in seen[:3]))) for row in range(37)]
    assert (np.concatenate(alone) == policy.act(seen)).all()


def test_bf16_agrees_with_fp32_and_keeps_values_in_fp32():
    (wide, replay), (narrow, _) = (
        fresh(*POINT_TASK, f"agent.precision={p}") for p in ("fp32", "bf16")
    )
    rows = wide._encode(replay.sample(16))
    values = [agent.critic.online(rows.before, rows.action) for agent in (wide, narrow)]
    assert not torch.equal(*values)
    torch.testing.assert_close(*values, atol=0.05, rtol=0)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16], ids=str)
@pytest.mark.parametrize("fancy", [False, True], ids=["relu", "norm and silu"])
def test_wide_layers_give_the_values_and_slopes_of_torchs_own(monkeypatch, dtype, fancy):
    if dtype == torch.bfloat16 and not wide.GAINS:
        pytest.skip("needs AVX-512")
    torch.manual_seed(0)
    network, inputs = MLP([5, 256, 256, 2], fancy, fancy, dtype), torch.randn(9, 5).requires_grad_()
    copies = network.lower_precision()
    leaves = [inputs, *(copies.get(part, part) for part in network.parameters())]

    def slopes():
        outputs, fixed = network(inputs).square().sum(), network(inputs, True).square().sum()
        return outputs, *torch.autograd.grad(outputs, leaves), *torch.autograd.grad(fixed, inputs)

    if dtype == torch.float32:  # works, if more slowly, on any processor
        monkeypatch.setattr(wide, "GAINS", True)
    ours = slopes()
    monkeypatch.setattr(wide, "GAINS", False)
    for one, other in zip(ours, slopes(), strict=True):
        assert (one - other).norm() < (1e-5 if dtype == torch.float32 else 0.03) * other.norm()


@pytest.mark.parametrize(
    "overrides",
    [
        "agent=td3",
        "agent=sac agent.layer_norm=false agent.smooth_critic=false",
        "agent=tqc agent.critics=3 agent.depth=1",
    ],
)
def test_critics_abreast_learn_what_they_do_in_turn(monkeypatch, overrides):
    abreast, replay = fresh(*POINT_TASK, *overrides.split())
    monkeypatch.setattr(actor_critic, "gain_abreast", lambda *_: False)
    in_turn, _ = fresh(*POINT_TASK, *overrides.split())
    assert abreast.critic.target.stacks
    assert not in_turn.critic.online.stacks

    abreast.load_state_dict(in_turn.state_dict())  # a checkpoint serves either
    episodes, batch = random_episodes(abreast.task, abreast.spec, 1), replay.sample(16 * 9)
    earlier, expected = abreast.valuation(), in_turn.valuation()(episodes)
    np.testing.assert_allclose(abreast.learn(batch)[0], in_turn.learn(batch)[0], atol=1e-4)
    torch.testing.assert_close(abreast.critic.mean, in_turn.critic.mean)
    assert earlier(episodes) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("critics", "width", "threads", "gains"),
    [
        (1, 64, 1, False),
        (5, 64, 1, True),
        (2, 192, 1, False),
        (2, 192, 2, True),
        (3, 192, 2, False),
    ],
)
def test_wide_critics_run_abreast_only_if_threads_share_them_evenly(critics, width, threads, gains):
    assert gain_abreast([MLP([3, width, 1])] * critics, 256, threads) == gains


def test_wide_bf16_layers_train_on_a_processor_without_avx512():
    older = os.environ | {"ATEN_CPU_CAPABILITY": "avx2", "ONEDNN_MAX_CPU_ISA": "AVX2"}
    wide_layers = "agent.width=256", "agent.precision=bf16", "train.steps=60"
    assert "Saved in" in command("train", *TOY, *wide_layers, env=older).stdout


@pytest.mark.parametrize(("name", "judges"), [("td3", 1), ("sac", 2)])
def test_td3s_actor_listens_to_the_first_critic_and_sacs_to_the_lower(name, judges):
    agent, replay = fresh(*POINT_TASK, f"agent={name}")
    rows = agent._encode(replay.sample(64))
    agent.critic.online.members[1].layers[-1][1].data.sub_(100)
    both = agent.critic.online(rows.before, rows.action)
    torch.testing.assert_close(agent._judge(rows, both, rows.action), both[:, judges - 1])


@pytest.mark.parametrize(
    ("overrides", "threads"),
    [
        ("env=push", 1),
        ("recipe=paper agent.precision=bf16", 1),
        ("recipe=paper agent.precision=bf16 train.updates_per_step=1", 2),
        ("recipe=paper agent.precision=fp32", 2),
    ],
)
def test_only_a_slow_learner_shares_the_simulators_core(overrides, threads):
    settings = prepared(*overrides.split())[0]
    assert choose_machine(settings, cores=2).learner_threads == threads
