import dataclasses

import numpy as np
import pytest
from helpers import prepared
from hypothesis import given
from hypothesis import strategies as st

from her.data import Episodes
from her.envs.base import Rules
from her.envs.leaves import Leaf
from her.envs.outcome import Outcome
from her.envs.rules import never
from her.envs.spec import Spec
from her.replay.buffer import ReplayBuffer
from her.replay.store import Store

PLAIN = prepared("recipe=paper")[0].replay
LONGEST, DISCOUNT = 8, 0.9
SPEC = Spec([Leaf([], [3])], [2], LONGEST, [-1.0], [1.0])


def met(achieved, desired, info):
    return (achieved == desired).all(axis=1)


def reward(achieved, desired, info):
    return met(achieved, desired, info) - 1.0


def episode(number, length, still=False, shift=0.0):
    """Observations say where they are: (episode, step, length). Goals: (episode, step)."""
    t = np.arange(LONGEST + 1, dtype=np.float32)
    observation = np.stack([0 * t + number, t, 0 * t + length], axis=1)[None]
    achieved = observation[..., :2] * [1, not still] + shift
    desired = 0 * achieved + [number, -3]
    steps = np.zeros((1, LONGEST), np.float32)
    action, info = t[None, :-1, None] + 100 * number, np.zeros((1, LONGEST, 0))
    rest = action, steps - 1, steps > 0, steps, info, np.array([length])
    return Episodes(observation, achieved, desired, *rest)


def filled(episodes, rows=1000, terminated=never, **changes):
    store = Store(SPEC, rows, Outcome(Rules(reward, terminated)))
    settings = dataclasses.replace(PLAIN, **changes)
    buffer = ReplayBuffer(store, settings, DISCOUNT, np.random.default_rng(0))
    for one in episodes:
        buffer.add(one)
    return buffer


lengths = st.lists(st.integers(1, LONGEST), min_size=1, max_size=12)


@given(lengths, st.integers(LONGEST + 1, 40), st.sampled_from(["future", "final", "episode"]))
def test_transitions_and_goals_stay_in_their_episode_after_wrapping(lengths, rows, strategy):
    episodes = [episode(*numbered) for numbered in enumerate(lengths)]
    batch = filled(episodes, rows, strategy=strategy, hindsight_share=1).sample(500)
    number, step, length = batch.before.observation.T
    goal_number, goal_step = batch.before.desired_goal.T
    assert (batch.after.observation == batch.before.observation + np.array([0, 1, 0])).all()
    assert (batch.action[:, 0] == step + 100 * number).all()
    assert (goal_number == number).all()
    earliest = {"future": step + 1, "final": length, "episode": 1}[strategy]
    assert ((earliest <= goal_step) & (goal_step <= length)).all()
    assert (batch.reward == (goal_step == step + 1) - 1.0).all()
    assert (batch.discount == np.float32(DISCOUNT)).all(), "a time limit is not termination"


@given(lengths, st.integers(LONGEST + 1, 40), st.booleans())
def test_exactly_the_newest_transitions_are_drawn(lengths, rows, all_at_once):
    episodes = [episode(*numbered) for numbered in enumerate(lengths)]
    batch = filled([Episodes.join(episodes)] if all_at_once else episodes, rows).sample(2000)
    stored = [(n, t, length) for n, length in enumerate(lengths) for t in range(length + 1)][-rows:]
    assert set(map(tuple, batch.before.observation)) == {row for row in stored if row[1] < row[2]}


def test_future_is_uniform_over_later_states_with_the_last_included():
    batch = filled([episode(0, 4)], hindsight_share=1).sample(40_000)
    goals = batch.before.desired_goal[batch.before.observation[:, 1] == 1, 1]
    assert np.bincount(goals.astype(int)) / len(goals) == pytest.approx(
        [0, 0, *[1 / 3] * 3], abs=0.02
    )


def test_random_takes_goals_from_every_episode():
    batch = filled([episode(0, 2), episode(1, 2)], strategy="random", hindsight_share=1).sample(500)
    first = batch.before.desired_goal[batch.before.observation[:, 0] == 0]
    assert set(map(tuple, first)) == {(0, 1), (0, 2), (1, 1), (1, 2)}


def test_none_keeps_every_goal():
    batch = filled([episode(0, 5), episode(1, 5)], strategy="none", task_goal_share=0.2).sample(500)
    assert (batch.before.desired_goal[:, 0] == batch.before.observation[:, 0]).all()
    assert (batch.before.desired_goal[:, 1] == -3).all()


def test_goals_come_in_the_shares_asked_for():
    episodes = [episode(number, 5) for number in range(100)]
    batch = filled(episodes, hindsight_share=0.5, task_goal_share=0.3).sample(20_000)
    is_task_goal = batch.before.desired_goal[:, 1] == -3
    is_own = batch.before.desired_goal[:, 0] == batch.before.observation[:, 0]
    shares = [
        (~is_task_goal).mean(),
        (is_task_goal & ~is_own).mean(),
        (is_task_goal & is_own).mean(),
    ]
    assert shares == pytest.approx([0.5, 0.3, 0.2], abs=0.02)


@given(lengths, st.integers(1, 10), st.booleans())
def test_returns_match_a_slow_reference_under_the_new_goal(lengths, steps, ends):
    episodes = [episode(*numbered) for numbered in enumerate(lengths)]
    batch = filled(episodes, 30, met if ends else never, return_steps=steps).sample(60)
    for row, (_, step, length) in enumerate(batch.before.observation):
        total, discount = 0.0, 1.0
        for _ in range(steps):
            step += 1
            is_met = step == batch.before.desired_goal[row, 1]
            total, discount = total + discount * (is_met - 1.0), discount * DISCOUNT
            if is_met and ends:
                discount = 0
            if step == length or discount == 0:
                break
        assert (batch.reward[row], batch.discount[row]) == pytest.approx(
            (total, discount), abs=1e-5
        )
        assert batch.after.observation[row, 1] == step


def test_a_success_bonus_is_paid_for_good_where_the_goal_ends_an_episode_but_not_in_a_crash():
    crash = episode(1, 4)
    crash.terminated[0, 3], crash.reward[0, 3] = True, -6
    plain, paid, endless = (
        filled([episode(0, 8), crash], terminated=ends, success_bonus=bonus).sample(500)
        for ends, bonus in ((met, 0), (met, 2), (never, 2))
    )
    arrived = met(plain.after.achieved_goal, plain.after.desired_goal, None)
    crashed = (plain.after.observation[:, :2] == [1, 4]).all(axis=1)
    assert (arrived & crashed).any()
    assert paid.reward - plain.reward == pytest.approx(2 / (1 - DISCOUNT) * (arrived & ~crashed))
    assert (paid.reward_range[1], endless.reward_range[1], endless.reward.max()) == (2, 0, 0)


def test_a_fraction_of_a_step_is_taken_by_that_share_of_rows():
    batch = filled([episode(0, 8)], return_steps=2.25, strategy="none").sample(20_000)
    is_early = batch.before.observation[:, 1] < 6
    spanned = (batch.after.observation - batch.before.observation)[is_early, 1]
    assert np.bincount(spanned.astype(int)) / len(spanned) == pytest.approx(
        [0, 0, 0.75, 0.25], abs=0.02
    )
    assert batch.discount[is_early] == pytest.approx(DISCOUNT**spanned)
    assert batch.reward[is_early] == pytest.approx((DISCOUNT**spanned - 1) / (1 - DISCOUNT))


def test_episodes_in_which_the_object_moved_are_favoured():
    episodes = [episode(number, 5, still=number > 0) for number in range(10)]
    batch = filled(episodes, moved_share=0.5).sample(20_000)
    assert (batch.before.observation[:, 0] == 0).mean() == pytest.approx(0.55, abs=0.02)


def test_goals_that_are_already_met_count_for_less():
    episodes = [episode(0, 5), episode(1, 5, still=True)]
    batch = filled(episodes, hindsight_share=1, met_weight=0.25).sample(20_000)
    assert (batch.before.observation[:, 0] == 1).mean() == pytest.approx(0.2, abs=0.02)


@pytest.mark.parametrize("share", [0.1, 0.6])
def test_rewarded_rows_make_up_the_share_asked_for(share):
    batch = filled([episode(0, 8)], rewarded_share=share).sample(20_000)
    assert (batch.reward == 0).mean() == pytest.approx(share, abs=0.02)


def test_rows_are_drawn_by_td_error_and_weighted_back():
    buffer = filled([episode(0, 4)], error_priority=1.0)
    buffer.note_errors(np.arange(4), np.array([1, -1, 1, -9.0]))
    batch = buffer.sample(20_000)
    is_hard = batch.before.observation[:, 1] == 3
    assert is_hard.mean() == pytest.approx(0.75, abs=0.02)
    assert batch.weight[~is_hard][0] / batch.weight[is_hard][0] == pytest.approx(3, rel=0.02)
    buffer.add(episode(1, 1))
    assert (buffer.sample(20_000).before.observation[:, 0] == 1).mean() == pytest.approx(
        9 / 21, abs=0.02
    )


@pytest.mark.parametrize(
    ("changes", "scatter"), [({"jitter": 0.1}, 0.1), ({"nearby_share": 1}, 0.8)]
)
def test_goals_scatter_only_along_axes_on_which_task_goals_vary(changes, scatter):
    episodes = [episode(number, 5, shift=0.5) for number in (0, 2)]
    batch = filled(episodes, strategy="final", hindsight_share=1, **changes).sample(20_000)
    assert (batch.before.desired_goal - batch.before.achieved_goal)[:, 0].std() == pytest.approx(
        scatter, rel=0.03
    )
    assert (batch.before.desired_goal[:, 1] == 5.5).all()
    assert (batch.reward == -1).all(), "the reward follows the scattered goal"


def test_whole_number_goals_are_never_scattered():
    batch = filled([episode(0, 5), episode(2, 5)], jitter=0.5).sample(500)
    assert (batch.before.desired_goal % 1 == 0).all()
