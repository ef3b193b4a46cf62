"""`her export`: a policy as one ONNX file, with its inputs, normalisation and action scale."""

import logging
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from her.envs.base import Last, Observation
from her.envs.leaves import Leaf
from her.errors import HerError, require
from her.networks.policy import Policy
from her.runs.files import check_output, write_atomically
from her.runs.policies import load_network


class Deployed(nn.Module):
    """The policy's own arithmetic, run on torch so that it can be traced.

    `memory` is all zeros at an episode's start, and afterwards the last call's `next_memory`.
    """

    def __init__(self, policy: Policy) -> None:
        super().__init__()
        self.policy, spec = policy, policy.spec
        self.shapes = {_name(leaf): leaf.shape for leaf in spec.sensed}
        extra = {"last_reward": []} if policy.reads_reward else dict[str, list[int]]()
        if policy.encoder and policy.remembers:
            extra["memory"] = [1 + spec.action_size + policy.encoder.memory_size]
        if clashes := extra.keys() & self.shapes.keys():
            raise HerError(
                f"rename the observation's entry {min(clashes)}; the export needs that name"
            )
        self.shapes |= extra

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        spec, given = self.policy.spec, dict(zip(self.shapes, inputs, strict=True))
        ones = inputs[0].new_ones(inputs[0].shape[0], 1)

        def rows(leaves: Sequence[Leaf]) -> Any:
            return torch.cat(
                [ones[:, :0], *(_rows(leaf, given[_name(leaf)]) for leaf in leaves)], 1
            )

        achieved = rows(spec.goals[: 0 if spec.hides_state else 1])
        seen = Observation(rows(spec.visible), achieved, rows(spec.goals[1:]))
        pictures = [
            picture.channels_last(picture.measurable(given[_name(picture)], torch), torch)
            for picture in spec.pictures
        ]
        # Whether a step has been taken, its action, and the encoder's own memory.
        memory: Any = given["memory"] if self.policy.remembers else ones
        reward: Any = given["last_reward"] if self.policy.reads_reward else ones[:, 0]
        last = Last(memory[:, 1 : 1 + spec.action_size], reward, memory[:, 0])
        own = memory[:, 1 + spec.action_size :]
        action, own = self.policy.step(seen, pictures, last, own, torch)
        next_memory = [torch.cat([ones, action.float(), own], 1)] if self.policy.remembers else []
        return spec.scale(action, torch), *next_memory


def _rows(leaf: Leaf, values: Tensor) -> Tensor:
    if leaf.categories:
        return (values[:, None] == torch.tensor(leaf.categories)).float()
    return values.reshape(-1, leaf.size)


def _name(leaf: Leaf) -> str:
    return leaf.name or "observation"


def main(policy: str, out: Path) -> None:
    check_output("--out", out, ".onnx")
    require("onnxscript", "this command", "export")
    model = Deployed(load_network(policy)).eval()
    examples = tuple(torch.zeros(2, *shape) for shape in model.shapes.values())
    outputs = ["action", "next_memory"][: 1 + model.policy.remembers]
    batch = torch.export.Dim("batch")
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            model,
            examples,
            input_names=list(model.shapes),
            output_names=outputs,
            dynamic_shapes=(tuple({0: batch} for _ in examples),),
            verbose=False,
        )
    assert program is not None
    graph = program.model_proto
    for node in graph.graph.node:
        del node.metadata_props[:]  # stack traces, which hold this machine's paths
    write_atomically(out, graph.SerializeToString())
    shapes = ", ".join(f"{name} {['batch', *shape]}" for name, shape in model.shapes.items())
    print(f"Wrote {out}: float32 {shapes} -> {', '.join(outputs)}".replace("'", ""))
