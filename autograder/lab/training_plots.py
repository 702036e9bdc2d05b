"""The pictures of a training run."""

import math

from matplotlib.figure import Figure
from torch import Tensor

from autograder.lab.figures import WEIGHTS, heatmap, panels

GUESSING = math.log(10)  # the loss of a random digit


def loss_curve(title: str, losses: list[float]) -> Figure:
    figure, axes = panels(title, 1, 1, (6, 3.8))
    axes.semilogy(range(1, len(losses) + 1), losses, label="each training batch")
    axes.axhline(GUESSING, color="grey", linestyle="--", label="guessing a digit")
    axes.set(xlabel="step", ylabel="cross-entropy of the answer")
    axes.legend()
    return figure


def held_out_curve(
    title: str, losses: list[float], held_out: list[tuple[int, float]], bigram: float
) -> Figure:
    figure, axes = panels("", 1, 1, (6, 3.8))
    figure.suptitle(title, fontweight="bold", parse_math=False)  # it may be a file's name
    axes.plot(range(1, len(losses) + 1), losses, linewidth=0.6, label="each training batch")
    axes.plot(*zip(*held_out, strict=True), "o-", label="held-out text")
    axes.axhline(bigram, color="grey", linestyle="--", label="a bigram model, on held-out text")
    axes.set(xlabel="step", ylabel="cross-entropy for each token")
    axes.legend()
    return figure


def attention_maps(
    title: str, losses: list[float], attention: dict[int, Tensor], tokens: list[str]
) -> Figure:
    """Each head on one sequence. `attention` is (layers, heads, seq, seq), by steps taken."""
    layers, heads, length, _ = attention[0].shape
    sep, stages = tokens.index("SEP"), _stages(losses, list(attention))
    columns = [(layer, stage) for layer in range(layers) for stage in stages]
    keys = ["|" if token == "SEP" else token for token in tokens[:-1]]
    queries = tokens[:sep] + [f"{tokens[i]} → {tokens[i + 1]}" for i in range(sep, length)]
    figure, grid = panels(title, heads, len(columns), (2.4, 2.5))
    for head, row in enumerate(grid.reshape(heads, -1)):
        for axes, (layer, stage) in zip(row, columns, strict=True):
            image = heatmap(axes, attention[stages[stage]][layer, head], WEIGHTS)
            axes.set_title(f"Layer {layer + 1} {stage} (step {stages[stage]})", size="medium")
            axes.set_xticks(range(length), keys, size="small")
            axes.set_yticks([])
            axes.axhline(sep - 0.5, color="grey", linewidth=0.5)
        row[0].set_yticks(range(length), queries, size="small")
        row[0].set_ylabel(f"Head {head + 1}: query → target")
    figure.supxlabel("key, with | for SEP", size="medium")
    figure.colorbar(image, ax=grid, label="attention weight", aspect=12 * heads)
    return figure


def _stages(losses: list[float], steps: list[int]) -> dict[str, int]:
    # Most of the learning is over early, so "during" is when a fifth of the fall is left.
    level = 0.2 * GUESSING + 0.8 * losses[-1]
    first, *between, last = steps
    during = min(between or [first], key=lambda step: abs(losses[step] - level))
    return {"before": first, "during": during, "after": last}
