"""The training loop: collect, store, update, evaluate, save."""

from dataclasses import dataclass

from her.collector import Collector
from her.errors import Interrupted
from her.evaluation import Evaluator
from her.learner import Learner
from her.runs.folder import RunFolder
from her.signals import StopRequest
from her.state import Stateful


@dataclass
class Every(Stateful):
    """Falls due each time the step count passes a multiple of `steps`."""

    saved = ("last",)
    steps: int
    last: int = 0

    def due(self, step: int) -> bool:
        due, self.last = step // self.steps > self.last // self.steps, step
        return due


@dataclass
class Trainer(Stateful):
    saved = ("collector", "learner", "evaluator", "evaluations", "checkpoints")
    collector: Collector
    learner: Learner
    evaluator: Evaluator
    folder: RunFolder
    evaluations: Every
    checkpoints: Every
    budget: int

    def run(self, stop: StopRequest) -> None:
        while True:
            while self.learner.owed and not stop:
                self.learner.update()
            if stop:
                self.save()
                raise Interrupted
            spent = self.steps >= self.budget and self.collector.rounds > 0
            # Saving comes first, so that a longer run never sees this one's closing evaluation.
            if self.checkpoints.due(self.steps) or spent:
                self.save()
            if self.evaluations.due(self.steps) or spent:
                self.evaluate()
            if self.evaluator.solved and not spent:
                self.save()
            if self.evaluator.solved or spent:
                return self.evaluator.finish()
            self.evaluator.poll()
            self.folder.advance(self.steps, self.learner.agent.updates)
            self.learner.store(self.collector.next_round(self.learner.agent.policy()))

    @property
    def steps(self) -> int:
        return self.collector.steps

    def evaluate(self) -> None:
        agent = self.learner.agent
        record = self.folder.stamp(self.steps, agent.updates)
        record |= self.collector.metrics() | self.learner.diagnostics
        self.evaluator.start(record, agent.policy(agent.settings.average_policy), agent.valuation())

    def save(self) -> None:
        self.evaluator.finish()
        self.folder.advance(self.steps, self.learner.agent.updates)
        self.folder.save_checkpoint(self.state_dict())
