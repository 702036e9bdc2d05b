"""The lessons' plots of data. Each function draws exercises/CHAPTER/figures/ITS_NAME.svg."""

from collections.abc import Callable

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from tools import ROOT

Plot = Callable[[Figure], None]
PLOTS: dict[str, Plot] = {}
BLUE, ORANGE, GREEN, GREY = "#2563eb", "#c2410c", "#15803d", "#64748b"


def plot(chapter: str) -> Callable[[Plot], Plot]:
    return lambda draw: PLOTS.setdefault(f"{chapter}/figures/{draw.__name__}.svg", draw)


def draw_all() -> None:
    matplotlib.rcParams["svg.fonttype"] = "none"  # text stays text, which keeps the file small
    matplotlib.rcParams["svg.hashsalt"] = "lessons"  # so that the same plot is the same file
    matplotlib.rcParams["font.sans-serif"] = ["DejaVu Sans", "Arial"]
    matplotlib.rcParams["font.size"] = 9
    matplotlib.rcParams["axes.spines.top"] = matplotlib.rcParams["axes.spines.right"] = False
    matplotlib.rcParams["legend.frameon"] = False
    for path, draw in PLOTS.items():
        figure = Figure(figsize=(640 / 96, 2.2), layout="constrained")
        draw(figure)
        (file := ROOT / "exercises" / path).parent.mkdir(exist_ok=True)
        figure.savefig(file, metadata={"Date": None, "Creator": None})


def _softmax(logits: np.ndarray) -> np.ndarray:
    return np.exp(logits) / np.exp(logits).sum()


@plot("tensors")
def softmax(figure: Figure) -> None:
    logits = np.array([0.0, 1.0, 2.0, -1.0])
    left, right = figure.subplots(1, 2)
    left.bar_label(left.bar(list("abcd"), logits, color=GREY), padding=2)
    left.axhline(0, color="black", linewidth=0.8)
    left.set(title="logits: any size and sign", ylim=(-1.5, 2.5))
    right.bar_label(right.bar(list("abcd"), _softmax(logits), color=BLUE), fmt="%.2f")
    right.set(title="probabilities: a total of 1", ylim=(0, 1))


@plot("embeddings")
def components(figure: Figure) -> None:
    spreads, directions = np.array([2.0, 0.6]), np.array([[0.8, 0.6], [-0.6, 0.8]])
    cloud = np.random.RandomState(0).randn(40, 2)
    coordinates = np.linalg.qr(cloud - cloud.mean(0))[0] * spreads * 40**0.5  # uncorrelated
    mean = np.array([6.0, 5.0])
    left, right = figure.subplots(1, 2)
    for axes, origin, basis in ((left, mean, directions), (right, 0 * mean, np.eye(2))):
        axes.plot(*(origin + coordinates @ basis).T, ".", color=GREY)
        for arrow, colour in zip(2.4 * spreads[:, None] * basis, (BLUE, ORANGE), strict=True):
            axes.arrow(*origin, *arrow, color=colour, width=0.05, head_width=0.35, zorder=3)
        axes.set_aspect("equal", adjustable="datalim")
    left.set(title="the rows", xlabel="feature 0", ylabel="feature 1")
    right.set_title("their coordinates")
    right.set_xlabel("first component", color=BLUE)
    right.set_ylabel("second component", color=ORANGE)


@plot("attention")
def scale(figure: Figure) -> None:
    scores = np.array([0.1, -0.2, 0.3, -0.2, 0.5])
    titles = {1: "scaled: every key has a say", 8: "8 times too large: one key takes over"}
    for axes, factor in zip(figure.subplots(1, 2, sharey=True), titles, strict=True):
        bars = axes.bar(range(5), _softmax(factor * scores), color=BLUE if factor == 1 else ORANGE)
        axes.bar_label(bars, fmt="%.2f")
        axes.set(title=titles[factor], xlabel="key", ylim=(0, 1))
    figure.axes[0].set_ylabel("weight")


@plot("positions")
def sinusoids(figure: Figure) -> None:
    positions = np.linspace(0, 60, 241)
    rows = figure.subplots(3, sharex=True)
    for pair, axes in enumerate(rows):
        angles = positions / 10000 ** (2 * pair / 16)
        axes.plot(positions, np.sin(angles), color=BLUE, label="sine")
        axes.plot(positions, np.cos(angles), "--", color=ORANGE, label="cosine")
        axes.set(ylabel=f"pair {pair}", yticks=[-1, 1], xlim=(0, 60))
    rows[-1].set_xlabel("position, in a table of width 16")
    figure.legend(handles=rows[0].lines, loc="outside right upper")


@plot("positions")
def slopes(figure: Figure) -> None:
    axes, distances = figure.subplots(), np.arange(16)
    for inverse, colour, marker in ((2, BLUE, "o"), (8, ORANGE, "s"), (256, GREEN, "^")):
        weights = _softmax(-distances / inverse)
        axes.plot(weights, color=colour, marker=marker, markersize=4, label=f"slope 1/{inverse}")
    axes.set(xlabel="distance from the query, among 16 equally good keys", ylabel="weight")
    axes.legend()


@plot("transformer")
def gelu(figure: Figure) -> None:
    axes, x = figure.subplots(), np.linspace(-4, 2, 121)
    axes.plot(x, np.maximum(x, 0), "--", color=GREY, label="ReLU")
    gate = (1 + np.tanh((2 / np.pi) ** 0.5 * (x + 0.044715 * x**3))) / 2
    axes.plot(x, x * gate, color=BLUE, label="GELU")
    axes.set(xlabel="input", ylabel="output")
    axes.legend()


@plot("transformer")
def temperature(figure: Figure) -> None:
    panels = figure.subplots(1, 3, sharey=True)
    for axes, value in zip(panels, (0.1, 1, 5), strict=True):
        chances = _softmax(np.array([2.0, 1.0, 0.0]) / value)
        axes.bar_label(axes.bar(["2", "1", "0"], chances, color=BLUE), fmt="%.2f")
        axes.set(title=f"temperature {value}", xlabel="logit", ylim=(0, 1.15))
    panels[0].set_ylabel("probability")


@plot("training")
def surprise(figure: Figure) -> None:
    axes, chances = figure.subplots(), np.geomspace(0.004, 1, 80)
    axes.plot(chances, -np.log(chances), color=BLUE)
    for chance, label in (0.01, "1 in 100"), (0.1, "1 in 10"), (0.5, "1 in 2"):
        point = chance, -np.log(chance)
        axes.plot(*point, "o", color=ORANGE)
        axes.annotate(f"{label}: {point[1]:.2f}", point, (8, 4), textcoords="offset points")
    axes.set(xlabel="probability given to the right token", ylabel="loss", ylim=(0, 5.6))


@plot("training")
def schedule(figure: Figure) -> None:
    axes, fall = figure.subplots(), 0.15 + 0.85 * np.cos(np.linspace(0, np.pi / 2, 81)) ** 2
    axes.plot([0, *range(20, 101), 120], [0, *fall, 0.15], color=BLUE)
    axes.set_xticks([0, 20, 100], ["0", "warmup_steps", "total_steps"])
    axes.set_yticks([0, 0.15, 1], ["0", "floor", "peak"])
    axes.grid(linestyle=":")
    axes.set(xlabel="step", ylabel="learning rate", xlim=(0, 120), ylim=(0, 1.1))
