"""The student's LoRA on a whole model: putting it on, saving it, and merging it in."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from autograder.errors import WorkbookError
from autograder.lab import checkpoints

RANK, ALPHA = 8, 16.0
LAYERS = [f"attention.{name}_proj" for name in ("q", "k", "v", "out")]
LAYERS += ["mlp.gate", "mlp.up", "mlp.down"]
MATRICES = ("lora_a", "lora_b")


class Adapter(NamedTuple):
    matrices: dict[str, Tensor]
    model: str
    fingerprint: str
    rank: int
    alpha: float


def attach(
    model: Any, lora_linear: Callable, rank: int = RANK, alpha: float = ALPHA
) -> dict[str, Tensor]:
    """Freeze the model and wrap each linear layer of its blocks. Returns what is left to train."""
    model.requires_grad_(False)
    matrices: dict[str, Tensor] = {}
    for path in _paths(model):
        layer = lora_linear(model.get_submodule(path), rank, alpha)
        _replace(model, path, layer)
        matrices |= {f"{path}.{name}": getattr(layer, name) for name in MATRICES}
    return matrices


def write(file: Path, matrices: dict[str, Tensor], model: nn.Module, name: str) -> None:
    fields = {"model": name, "fingerprint": _fingerprint(model), "rank": RANK, "alpha": ALPHA}
    checkpoints.write(file, "tune", matrices, fields)


def read(file: Path) -> Adapter:
    remedy = "Give --tuned a file that `lab tune` wrote."
    with checkpoints.reading(file, "tune", remedy) as (matrices, fields):
        rank, alpha = int(fields["rank"]), float(fields["alpha"])
        if len(matrices[f"blocks.0.{LAYERS[0]}.lora_a"]) != rank:
            raise ValueError("its rank is not that of its matrices")
        return Adapter(matrices, fields["model"], fields["fingerprint"], rank, alpha)


def merge(adapter: Adapter, model: nn.Module, lora_linear: Callable) -> None:
    """Leave plain layers with the correction in their weights, so that it costs no time."""
    matrices = attach(model, lora_linear, adapter.rank, adapter.alpha)
    fits = checkpoints.shapes(matrices) == checkpoints.shapes(adapter.matrices)
    if not fits or adapter.fingerprint != _fingerprint(model):
        raise WorkbookError(
            f"That file was tuned on other weights, those of {adapter.model}. "
            "Name them with --model, or tune again."
        )
    for name, matrix in matrices.items():
        matrix.detach().copy_(adapter.matrices[name])
    for path in _paths(model):
        layer: Any = model.get_submodule(path)
        _replace(model, path, layer.merged())


def _paths(model: Any) -> list[str]:
    return [f"blocks.{n}.{layer}" for n in range(len(model.blocks)) for layer in LAYERS]


def _replace(model: nn.Module, path: str, layer: nn.Module) -> None:
    parent, _, name = path.rpartition(".")
    setattr(model.get_submodule(parent), name, layer)


def _fingerprint(model: Any) -> str:
    """Tells a model from others of its size, under whatever name it was loaded."""
    rows = model.token_embedding.weight[:256].detach().to("cpu", torch.float32)
    return hashlib.sha256(rows.numpy().tobytes()).hexdigest()
