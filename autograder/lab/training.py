"""`lab train`: the student's model learns to copy, reverse or sort a row of digits."""

import math
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from autograder.lab.answers import Answers
from autograder.lab.device import best_device
from autograder.lab.figures import save
from autograder.lab.progress import training_bar
from autograder.lab.training_plots import attention_maps, loss_curve
from autograder.terminal import counted, show

SEED = 0
DIGITS, SEP = 8, 10  # an input's length, and the token after 0 to 9
LAYERS, BATCH, LEARNING_RATE, HELD_OUT = 2, 64, 3e-3, 1000
TASKS: dict[str, Callable[[Tensor], Tensor]] = {
    "copy": lambda digits: digits,
    "reverse": lambda digits: digits.flip(-1),
    "sort": lambda digits: digits.sort().values,
}


@dataclass(frozen=True)
class Experiment:
    task: str
    heads: int
    width: int
    positions: str
    masked: bool
    steps: int

    def __str__(self) -> str:
        positions = "no" if self.positions == "none" else self.positions
        heads = counted(self.heads, "head")
        name = f"{self.task}, width {self.width}, {heads}, {positions} positions"
        return name if self.masked else f"{name}, no mask"

    def sequences(self, numbers: Tensor) -> Tensor:
        """`input SEP answer` for each number, whose digits are the input."""
        digits = numbers[:, None] // 10 ** torch.arange(DIGITS) % 10
        return torch.cat([digits, torch.full_like(digits[:, :1], SEP), TASKS[self.task](digits)], 1)


@dataclass
class History:
    losses: list[float] = field(default_factory=list)
    attention: dict[int, Tensor] = field(default_factory=dict)  # by the number of steps taken


class AnswerLogits(nn.Module):
    """The model's logits from SEP onwards, so that `train_step` sees the answer alone."""

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, token_ids: Tensor) -> Tensor:
        return self.model(token_ids)[:, DIGITS:].contiguous()


def run(experiment: Experiment, answers: Answers, folder: Path) -> None:
    device = best_device()
    torch.set_num_threads(1)  # more gain little on so small a model, and crawl on a busy machine
    extra = ["sinusoidal_encoding"] if experiment.positions == "sinusoidal" else []
    with answers.using("language_model", "train_step", "generate", *extra) as parts:
        language_model, train_step, generate, *sinusoids = parts
        torch.manual_seed(SEED)
        held_out = torch.randint(10**DIGITS, (HELD_OUT,))
        model = build(experiment, language_model, *sinusoids).to(device)
        size = sum(parameter.numel() for parameter in model.parameters())
        show(f"{experiment}: {size:,} parameters on {device}")
        history = train(experiment, model, train_step, held_out, device)
        sequences = experiment.sequences(held_out)
        prompts = sequences[:, : DIGITS + 1].to(device)
        with torch.no_grad():
            generated = generate(model.eval(), prompts, DIGITS, 2 * DIGITS).cpu()
        show(_results(history.losses, sequences, generated))
        title, tokens = str(experiment), _spelled(sequences[0])
        pictures = {
            "loss": loss_curve(title, history.losses),
            "attention": attention_maps(title, history.losses, history.attention, tokens),
        }
    name = title.replace(", ", "_").replace(" ", "-")
    for kind, figure in pictures.items():
        save(figure, folder / f"{name}_{kind}.png")


def build(experiment: Experiment, language_model: Callable, sinusoids: Any = None) -> nn.Module:
    width = experiment.width
    model = language_model(SEP + 1, width, experiment.heads, LAYERS, 2 * DIGITS)
    # Positions may start with any values. Start both tables alike, or one drowns the other.
    tokens = torch.normal(0, width**-0.5, (SEP + 1, width))
    positions = torch.normal(0, width**-0.5, (2 * DIGITS, width))
    if experiment.positions != "learned":
        positions = sinusoids(2 * DIGITS, width) if sinusoids else torch.zeros_like(positions)
        model.positions.requires_grad_(False)
    model.token_embedding.weight.data[:] = tokens
    model.positions.weight.data[:] = positions

    def drop_mask(_: nn.Module, args: tuple, kwargs: dict) -> tuple[tuple, dict]:
        return args[:1], kwargs | {"mask": None}

    if not experiment.masked:
        for block in model.blocks:
            block.register_forward_pre_hook(drop_mask, with_kwargs=True)
    return model


def train(
    experiment: Experiment, model: nn.Module, train_step: Callable, held_out: Tensor, device: str
) -> History:
    steps, history, learner = experiment.steps, History(), AnswerLogits(model)
    optimizer = torch.optim.AdamW(model.parameters(), LEARNING_RATE)
    example = experiment.sequences(held_out[:1])[:, :-1].to(device)
    with training_bar(steps) as advance:
        for step in range(steps):
            if step % math.ceil(steps / 100) == 0:
                history.attention[step] = attention(model, example)
            numbers = torch.randint(10**DIGITS, (BATCH,))
            batch = experiment.sequences(numbers[~torch.isin(numbers, held_out)]).to(device)
            inputs, targets = batch[:, :-1].contiguous(), batch[:, -DIGITS:].contiguous()
            # The rate falls to nothing over the last third, which lets the model settle.
            optimizer.param_groups[0]["lr"] = LEARNING_RATE * min(1, 3 * (1 - step / steps))
            history.losses.append(float(train_step(learner, optimizer, inputs, targets)))
            advance(history.losses[-1])
    history.attention[steps] = attention(model, example)
    return history


def attention(model: Any, token_ids: Tensor) -> Tensor:
    """Every head's weights for one sequence: (layers, heads, seq, seq)."""
    seen: list[Tensor] = []
    with ExitStack() as hooks, torch.no_grad():
        for block in model.blocks:
            hook = block.register_forward_hook(lambda _, args, result: seen.append(result[1][0]))
            hooks.enter_context(hook)
        model(token_ids)
    return torch.stack(seen).cpu()


def _spelled(sequence: Tensor) -> list[str]:
    return ["SEP" if token == SEP else str(token) for token in sequence.tolist()]


def _results(losses: list[float], sequences: Tensor, generated: Tensor) -> str:
    right = (generated == sequences)[:, -DIGITS:]
    low = (f"below 0.1 by step {step}" for step, loss in enumerate(losses, 1) if loss < 0.1)
    lines = [
        f"Loss: from {losses[0]:.3f} to {losses[-1]:.3f}, {next(low, 'never below 0.1')}",
        f"Generated for {len(right):,} held-out inputs: {right.float().mean():.1%} of tokens "
        f"right, {right.all(dim=1).float().mean():.1%} of answers",
    ]
    for wanted, got in zip(sequences[:5], generated, strict=False):
        line, answer = " ".join(_spelled(got)), " ".join(_spelled(wanted[-DIGITS:]))
        lines.append(f"✓ {line}" if got.equal(wanted) else f"✗ {line}   should end {answer}")
    return "\n".join(lines)
