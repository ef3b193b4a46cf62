"""`her export`: a policy as one ONNX file, with its inputs, normalisation and action scale."""

import logging
import warnings
from pathlib import Path

import torch
from torch import Tensor, nn

from her.envs.base import Observation
from her.envs.spec import Leaf
from her.errors import require
from her.networks.policy import Policy
from her.runs.files import check_output, write_atomically
from her.runs.policies import load_network


class Deployed(nn.Module):
    """The policy's own arithmetic, run on torch so that it can be traced."""

    def __init__(self, policy: Policy) -> None:
        super().__init__()
        self.policy = policy
        leaves = [*policy.spec.observation, *policy.spec.goals]
        self.leaves = {_name(leaf): leaf for leaf in leaves}

    def forward(self, *inputs: Tensor) -> Tensor:
        spec, given = self.policy.spec, dict(zip(self.leaves, inputs, strict=True))

        def rows(leaf: Leaf) -> Tensor:
            values = given[_name(leaf)]
            if leaf.categories:
                return (values[:, None] == torch.tensor(leaf.categories)).float()
            return values.reshape(-1, leaf.size)

        observation = torch.cat([rows(leaf) for leaf in spec.observation], dim=1)
        goals = [rows(leaf) for leaf in spec.goals] or [observation[:, :0]] * 2
        seen = Observation(observation, *goals)  # type: ignore[arg-type]
        actions: Tensor = spec.scale(self.policy.act(seen, torch), torch)
        return actions


def _name(leaf: Leaf) -> str:
    return leaf.name or "observation"


def main(policy: str, out: Path) -> None:
    check_output("--out", out, ".onnx")
    require("onnxscript", "her export", "export")
    model = Deployed(load_network(policy)).eval()
    examples = tuple(torch.zeros(2, *leaf.shape) for leaf in model.leaves.values())
    batch = torch.export.Dim("batch")
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            model,
            examples,
            input_names=list(model.leaves),
            output_names=["action"],
            dynamic_shapes=(tuple({0: batch} for _ in examples),),
            verbose=False,
        )
    assert program is not None
    graph = program.model_proto
    for node in graph.graph.node:
        del node.metadata_props[:]  # stack traces, which hold this machine's paths
    write_atomically(out, graph.SerializeToString())
    shapes = ", ".join(f"{name} {['batch', *leaf.shape]}" for name, leaf in model.leaves.items())
    print(f"Wrote {out}: float32 {shapes} -> action".replace("'", ""))
