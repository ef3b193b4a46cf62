"""DDPG (Lillicrap et al. 2015). With two critics and target noise it is TD3 (Fujimoto 2018)."""

from torch import Tensor
from torch.nn import functional

from her.agents.actor_critic import Judge
from her.agents.optimiser import Pace, Trained
from her.agents.workbench import Diagnostics, Workbench
from her.state import Stateful

SATURATED = 3.0  # beyond this, tanh passes on no gradient, and an actor would be stuck


class DeterministicActor(Stateful):
    saved = ("network",)

    def __init__(self, inputs: int, actions: int, bench: Workbench) -> None:
        self.bench, self.settings = bench, bench.settings
        self.network = Trained(bench.mlp(inputs, actions), self.settings.learning_rate)

    def next_action(self, inputs: Tensor) -> tuple[Tensor, float]:
        network = self.network.target if self.settings.target_actor else self.network.online
        action = network(inputs).tanh()
        if self.settings.target_noise:
            noise = self.settings.target_noise * self.bench.noise(action).clamp(-2.5, 2.5)
            action = (action + noise).clamp(-1, 1)
        return action, 0.0

    def improve(self, inputs: Tensor, judge: Judge, pace: Pace) -> Diagnostics:
        drive = self.network.online(inputs)
        action, excess = drive.tanh(), functional.softshrink(drive, SATURATED)
        penalty = self.settings.action_penalty * action.square() + 0.1 * excess.square()
        loss = penalty.mean() - judge(action).mean()
        self.network.minimise(loss, pace, inputs)
        return {"loss/actor": loss}


class LowestCritic:
    """Each critic fits the mean return, and the lowest of them is believed."""

    def __init__(self, judges: int | None = None) -> None:
        self.judges = judges

    def cautious(self, values: Tensor) -> Tensor:
        return values[:, 0] if values.shape[1] == 1 else values.amin(dim=1)

    def expected(self, values: Tensor) -> Tensor:
        return self.cautious(values[:, : self.judges])

    def loss(self, values: Tensor, targets: Tensor) -> Tensor:
        return (values.flatten(1) - targets).square()
