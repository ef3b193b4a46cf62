import numpy as np
import pytest
import torch
from helpers import POINT, WATCHED, fresh

from her.agents.perception import randomly_shifted
from her.envs.catalogue import make_envs
from her.replay.recall import recall
from her.rollout import Takes, play

LASTS = "encoder.last_action=true", "encoder.last_reward=true"
HIDDEN = "env.hidden=[observation.position]"


@pytest.mark.parametrize(
    "overrides",
    [
        [*WATCHED, HIDDEN],
        [*WATCHED, *LASTS, "encoder.lstm=8", "encoder.history=3"],
        ["env=gym", POINT, *LASTS, "+env.kwargs.quirk=reads_info", "encoder.history=2"],
        ["env=gym", "env.id=toys:Cue-v0", *LASTS, "encoder.lstm=8", "agent=dqn"],
        ["env=reach_camera", "env.camera.size=50"],
    ],
    ids=lambda overrides: overrides[-1],
)
def test_a_policy_acts_step_by_step_as_its_networks_do_on_replayed_frames(overrides):
    agent, replay = fresh(*overrides, "encoder.shift=0")
    episode = play(
        make_envs(agent.task, agent.spec),
        agent.spec,
        agent.policy(),
        [5],
        Takes(6, keep_pictures=True),
    )
    rows = replay.store.rows.written + np.arange(6)[None]
    replay.add(episode)
    history = agent.perception.settings.history
    recalled = recall(replay.store, rows, episode.first.desired_goal, history, np.arange(6))
    with torch.no_grad():
        outputs = agent.acting.online(agent.perception._encode(recalled))
    expected = outputs[:, :-1].argmax(1, keepdim=True) if agent.spec.discrete else outputs.tanh()
    np.testing.assert_allclose(episode.action[0], expected, atol=1e-5)


def test_a_shift_moves_each_rows_frames_together_and_repeats_the_edge():
    pixels = np.random.default_rng(0).integers(256, size=(200, 2, 5, 6, 3), dtype=np.uint8)
    shifted = randomly_shifted(pixels, 1, np.random.default_rng(0)).swapaxes(0, 1)

    def moved(y, x):
        down, across = (np.arange(5) + y).clip(0, 4), (np.arange(6) + x).clip(0, 5)
        return (pixels[:, :, down][:, :, :, across] == shifted).all(axis=(1, 2, 3, 4))

    matches = np.array([moved(y, x) for y in (-1, 0, 1) for x in (-1, 0, 1)])
    assert (matches.sum(axis=0) == 1).all()
    assert matches.any(axis=1).all()


@pytest.mark.parametrize(
    ("overrides", "critic_trains", "actor_trains"),
    [
        ([], True, False),
        ([HIDDEN], False, True),
        ([HIDDEN, "encoder.privileged_critic=false"], True, False),
    ],
)
def test_a_privileged_critic_leaves_the_encoder_to_the_actor(
    overrides, critic_trains, actor_trains
):
    agent, replay = fresh(*WATCHED, "agent.actor_every=1", *overrides)
    batch, before = replay.sample(16), agent.perception.trained.weights.clone()
    (rows,) = agent._minibatches(batch)
    agent.update(rows, 1.0)
    agent.perception.update(rows, 1.0)
    assert (rows.before.grad is not None) == critic_trains
    assert (rows.sensed_before.grad is not None) == actor_trains
    assert not torch.equal(before, agent.perception.trained.weights)
    assert (rows.before.shape[1] == agent.inputs.size) == actor_trains


@pytest.mark.parametrize("task", ["pixel_change", "reward_prediction"])
def test_a_side_task_alone_trains_the_encoder_and_is_learned(task):
    agent, replay = fresh(*WATCHED, HIDDEN, f"encoder.{task}=1", "agent.learning_rate=0.01")
    agent.settings.actor_every = 10**6  # so that nothing else moves the encoder
    batch, before = replay.sample(16), agent.perception.trained.weights.clone()
    losses = [agent.learn(batch)[1][f"loss/{task}"] for _ in range(50)]
    assert losses[-1] < losses[0] / 2
    assert not torch.equal(before, agent.perception.trained.weights)
