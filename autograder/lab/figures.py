"""What the lab's pictures share. No window opens: a `Figure` needs no pyplot and no screen."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from autograder.errors import WorkbookError
from autograder.terminal import show

WEIGHTS = {"cmap": "Blues", "vmin": 0, "vmax": 1}


def signed(limit: float) -> dict[str, Any]:
    """Colours in which zero is white."""
    return {"cmap": "RdBu_r", "vmin": -limit, "vmax": limit}


def panels(title: str, rows: int, columns: int, size: tuple[float, float]) -> tuple[Figure, Any]:
    """A figure, and its grid of panels, each of `size` inches."""
    figure = Figure(figsize=(columns * size[0] + 1, rows * size[1] + 0.6), layout="constrained")
    figure.suptitle(title, fontweight="bold")
    return figure, figure.subplots(rows, columns)


def heatmap(axes: Axes, values: torch.Tensor, colours: dict[str, Any], **labels: str) -> Any:
    axes.set(**labels)
    return axes.imshow(values.detach().numpy(), aspect="auto", interpolation="nearest", **colours)


def label_with_words(axes: Axes, words: Sequence[str]) -> None:
    axes.set_xticks(range(len(words)), words, rotation=45, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(words)), words)


def save(figure: Figure, file: Path) -> None:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        figure.savefig(file)
    except OSError as error:
        raise WorkbookError(
            f"Cannot write {file}: {error.strerror}. Choose another folder with --output."
        ) from error
    show(f"✓ {file}")
