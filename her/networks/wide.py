"""A wide layer through oneDNN, whose fp32 products use AVX-512 on AMD, as torch's own do not."""

from typing import Any

import torch
from torch import Tensor

WIDE = 256  # in narrower layers, a call from Python costs more than it saves
# Without AVX-512, oneDNN is the slower of the two, and has no bf16.
GAINS = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() == "AVX512"


def suits(width: int, inputs: Tensor) -> bool:
    return GAINS and width >= WIDE and inputs.is_cpu


def _product(
    rows: Tensor, weight: Tensor, bias: Tensor | None = None, then: str = "none"
) -> Tensor:
    """`then(rows @ weight.T + bias)`"""
    result: Tensor = torch.ops.mkldnn._linear_pointwise.default(rows, weight, bias, then, [], "")
    return result


class _Layer(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: Tensor, weight: Tensor, bias: Tensor, then: str) -> Tensor:
        outputs = _product(rows, weight, bias, then)
        context.save_for_backward(rows, weight, outputs if then == "relu" else None)
        return outputs

    @staticmethod
    def backward(context: Any, slope: Tensor) -> tuple[Tensor | None, ...]:
        rows, weight, rectified = context.saved_tensors
        if rectified is not None:
            slope = torch.ops.aten.threshold_backward.default(slope, rectified, 0)
        by_rows = _product(slope, weight.T) if context.needs_input_grad[0] else None
        if not context.needs_input_grad[1]:
            return by_rows, None, None, None
        by_weight = slope.T @ rows if rows.dtype == torch.bfloat16 else _product(slope.T, rows.T)
        return by_rows, by_weight, slope.sum(dim=0), None


def layer(rows: Tensor, weight: Tensor, bias: Tensor, rectify: bool) -> Tensor:
    run: Any = _Layer.apply if torch.is_grad_enabled() else _product
    outputs: Tensor = run(rows, weight, bias, "relu" if rectify else "none")
    return outputs
