"""Training goals that start near and move out as the agent meets them."""

from her.agents.exploration import practice_goal
from her.data import Episodes
from her.envs.base import GoalRule, is_met
from her.state import Stateful

NEAREST = 0.2
PACE = 0.02  # the most that one episode moves the goals


class Curriculum(Stateful):
    """Steers the goals' distance so that about `wanted_success` of training episodes succeed."""

    saved = ("reach",)

    def __init__(self, wanted_success: float, reward: GoalRule) -> None:
        self.wanted_success, self.reward = wanted_success, reward
        self.reach = NEAREST

    def observe(self, episodes: Episodes) -> None:
        last, info = episodes.last, episodes.info[:, 0]
        goal = practice_goal(episodes.first.achieved_goal, last.desired_goal, self.reach)
        met = is_met(self.reward, last.achieved_goal, goal, info)
        change = PACE * float((met - self.wanted_success).sum())
        self.reach = min(1.0, max(NEAREST, self.reach + change))
