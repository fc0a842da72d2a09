"""Swaps a model's linear layers for faster, inference-only ones while it samples."""

from collections.abc import Callable
from typing import Any

import torch
from peft.tuners import lora

# Up to this many rows, CPU matrix libraries are faster with the weights as the left operand.
_FEW_ROWS = 128


class _MergedLinear(torch.nn.Module):
    def __init__(self, weight: torch.Tensor, bias: torch.Tensor | None) -> None:
        super().__init__()
        self.weight, self.bias = weight.detach(), None if bias is None else bias.detach()

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        rows = inputs.reshape(-1, inputs.shape[-1])
        if len(rows) > _FEW_ROWS:
            return torch.nn.functional.linear(inputs, self.weight, self.bias)
        outputs = (self.weight @ rows.T).T.contiguous().reshape(*inputs.shape[:-1], -1)
        return outputs if self.bias is None else outputs + self.bias


def merge_for_sampling(network: Any) -> Callable[[], None]:
    """Fold LoRA weights into copies of their layers, and return the function that undoes it.

    The trained weights are not touched, so nothing drifts. Only float32 on a CPU is merged: bf16 would
    round small updates away, and a GPU has better uses for the memory of a second copy.
    """
    swapped: list[tuple[torch.nn.Module, str, torch.nn.Module]] = []

    def visit(parent: torch.nn.Module) -> None:
        for name, layer in list(parent.named_children()):
            if type(layer) is torch.nn.Linear:
                merged = _MergedLinear(layer.weight, layer.bias)
            elif not isinstance(layer, lora.LoraLayer):
                visit(layer)
                continue
            elif _is_plain_lora(layer):
                base: Any = layer.get_base_layer()
                adapters = [adapter for adapter in layer.active_adapters if adapter in layer.lora_A]
                weight = base.weight
                for adapter in adapters:
                    up, down = (
                        part[adapter].get_parameter("weight") for part in (layer.lora_B, layer.lora_A)
                    )
                    weight = torch.addmm(weight, up, down, alpha=layer.scaling[adapter])
                merged = _MergedLinear(weight, base.bias)
            else:
                continue
            swapped.append((parent, name, layer))
            setattr(parent, name, merged)

    def undo() -> None:
        for parent, name, layer in swapped:
            setattr(parent, name, layer)

    if network.device.type == "cpu" and network.dtype == torch.float32:
        with torch.no_grad():
            visit(network)
    return undo


def _is_plain_lora(layer: Any) -> bool:
    return (
        type(layer) is lora.Linear
        and type(layer.get_base_layer()) is torch.nn.Linear
        and not (
            layer.merged or layer.disable_adapters or layer.lora_variant or any(layer.lora_bias.values())
        )
    )
