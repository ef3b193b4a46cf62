import dataclasses

import numpy as np
from helpers import prepared
from hypothesis import given
from hypothesis import strategies as st

from her.build import build_replay
from her.data import Episodes
from her.envs.base import Rules
from her.envs.leaves import Leaf, Picture
from her.envs.outcome import Outcome
from her.envs.spec import Spec
from her.replay.buffer import ReplayBuffer
from her.replay.demonstrations import WithDemonstrations
from her.replay.store import Store

SETTINGS = prepared("recipe=paper")[0]
SPEC = Spec([Leaf([], [3])], [2], 9, [-1.0], [1.0], pictures=[Picture(["picture"], [1, 2])])


def reward(achieved, desired, info):
    return (achieved == desired).all(axis=1) - 1.0


def episode(number, length):
    """Observations, goals and pictures all say (episode, step). An action says its step + 1."""
    t = np.arange(length + 1, dtype=np.float32)
    seen = np.stack([0 * t + number, t, 0 * t + length], axis=1)[None]
    nothing = np.zeros((1, length), np.float32)
    steps = t[None, 1:, None], nothing - 1, nothing > 0, nothing, np.zeros((1, length, 0))
    picture = seen[0, :, :2].astype(np.uint8)
    return Episodes(seen, seen[..., :2], 0 * seen[..., :2] - 3, *steps, np.array([length]), picture)


def filled(lengths, rows, return_steps, first=0, **encoder):
    store = Store(SPEC, rows, Outcome(Rules(reward, None)))
    for numbered in enumerate(lengths, first):
        store.add(episode(*numbered))
    settings = dataclasses.replace(SETTINGS.replay, return_steps=return_steps, strategy="episode")
    encoder = dataclasses.replace(SETTINGS.encoder, **encoder)
    return ReplayBuffer(store, settings, 0.9, np.random.default_rng(0), encoder)


@given(
    lengths=st.lists(st.integers(1, 9), min_size=1, max_size=8),
    rows=st.integers(10, 60),
    return_steps=st.integers(1, 3),
    history=st.integers(1, 4),
    sequence=st.sampled_from([0, 4, 12]),
    shown=st.booleans(),
)
def test_each_row_recalls_its_own_past_under_its_own_goal(
    lengths, rows, return_steps, history, sequence, shown
):
    memory = {"history": history, "lstm": sequence, "sequence": sequence}
    replay = own = filled(lengths, rows, return_steps, **memory)
    if shown:
        replay = WithDemonstrations(own, filled([5, 2], 9, 1, first=100).store, 0.3)
    batch = replay.sample(120)
    oldest = own.store.rows[np.array([own.store.rows.oldest])]["observation"][0]

    for now, recalled in zip((batch.before, batch.after), batch.recalled, strict=True):
        number, step, _ = now.observation.T[..., None]
        first = np.where(number == oldest[0], oldest[1], 0)
        steps = np.maximum(step - np.arange(history)[::-1], first)
        expected = np.stack([number + 0 * steps, steps], axis=-1)
        frames = recalled.at[:, None] * history + np.arange(history)
        seen, last = recalled.seen, recalled.last
        np.testing.assert_equal(seen.observation[frames, :2], expected)
        np.testing.assert_equal(seen.picture[frames], expected)
        assert (seen.desired_goal[frames] == now.desired_goal[:, None]).all()
        happened = steps > first
        np.testing.assert_equal(last.happened[frames], happened)
        np.testing.assert_equal(last.action[frames, 0][happened], steps[happened])
        met = (expected == now.desired_goal[:, None]).all(axis=-1)
        np.testing.assert_equal(last.reward[frames][happened], met[happened] - 1.0)

    before, after = batch.recalled
    assert (before.at // before.length == after.at // after.length).all()
    runs = before.seen.observation[history - 1 :: history].reshape(-1, before.length, 3)
    onwards = np.minimum(runs[:, :1, 1] + np.arange(before.length), runs[..., 2])
    np.testing.assert_equal(runs[..., 1], onwards)


def test_an_lstm_trains_on_every_step_and_on_short_episodes_from_their_start():
    short = filled([9, 3], 100, 2, lstm=1, sequence=10).sample(500).recalled[0]
    assert not short.seen.observation[::10, 1].any()
    batch = filled([9], 100, 2, lstm=1, sequence=7).sample(500)
    steps = batch.before.observation[:, 1]
    assert set(steps) == set(range(9))
    assert (steps[batch.recalled[0].at % 7 == 0] == 0).all(), "a cold memory is not trained on"


def test_a_hundred_thousand_colour_frames_take_under_two_and_a_half_gigabytes():
    settings, findings = prepared("env=push_camera")
    store = build_replay(settings, findings).store
    rings = store.rows, store.pictures, store.steps.numbers, store.moved_steps.numbers
    assert settings.replay.capacity == 100_000
    assert 100_000 * 84 * 84 * 3 < sum(ring.table.nbytes for ring in rings) < 2.5e9
