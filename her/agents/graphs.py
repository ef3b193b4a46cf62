"""Updates as CUDA graphs. Launching small kernels one by one takes longer than running them."""

import gc
from collections.abc import Callable, Hashable

import torch
from torch import Tensor

from her.agents.workbench import Diagnostics, Minibatch, Workbench

type Outputs = tuple[Tensor, Diagnostics]


class Graphs:
    """Records `update` once for each way through its branches, and replays it on new rows.

    A replay runs no Python, so all else that changes between updates has to be in a tensor.
    """

    def __init__(self, update: Callable[[Minibatch, Tensor], Outputs], bench: Workbench) -> None:
        self.update, self.generator = update, bench.gpu_generator
        self.stream = torch.cuda.Stream()
        self.pace = torch.ones((), device=bench.device)
        self.inputs: list[Tensor] = []
        self.recorded: dict[Hashable, tuple[torch.cuda.CUDAGraph, Outputs]] = {}

    def __call__(self, rows: Minibatch, pace: float, branches: Hashable) -> Outputs:
        columns = [column for column in rows if column is not None]
        self.inputs = self.inputs or [torch.empty_like(column) for column in columns]
        torch._foreach_copy_(self.inputs, columns)
        self.pace.fill_(pace)
        if branches not in self.recorded:
            return self._run_and_record(branches)
        graph, (errors, diagnostics) = self.recorded[branches]
        graph.replay()
        return errors.clone(), diagnostics

    def _run_and_record(self, branches: Hashable) -> Outputs:
        """Recording computes nothing, and needs a first run on a side stream."""
        self.stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self.stream):
            outputs = self._run()
        torch.cuda.current_stream().wait_stream(self.stream)
        graph = torch.cuda.CUDAGraph()
        graph.register_generator_state(self.generator)
        gc.collect()  # freeing an earlier run's graph would break the recording
        with torch.cuda.graph(graph, stream=self.stream):
            self.recorded[branches] = graph, self._run()
        return outputs

    def _run(self) -> Outputs:
        errors, diagnostics = self.update(Minibatch(*self.inputs), self.pace)
        return errors, {name: value.detach() for name, value in diagnostics.items()}
