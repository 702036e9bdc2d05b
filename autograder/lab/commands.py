"""`autograder lab`"""

import sys
from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from autograder.assignment import find_root, in_workbook
from autograder.errors import WorkbookError
from autograder.lab.answers import Answers

app = typer.Typer(help="Ungraded experiments that run on your own code.", no_args_is_help=True)

Task = StrEnum("Task", "copy reverse sort")
Positions = StrEnum("Positions", "learned sinusoidal none")
SubmissionOption = Annotated[
    Path | None,
    typer.Option(metavar="PATH", help="A folder, zip or notebook.", show_default="exercises"),
]
OutputOption = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Where the pictures go.", show_default="lab-output"),
]


@app.command()
def plots(submission: SubmissionOption = None, output: OutputOption = None) -> None:
    """Draw what your embeddings, positions and attention do."""
    _require("matplotlib")
    from autograder.lab.plots import draw_all

    draw_all(_read(submission), output or in_workbook("lab-output"))


@app.command()
def train(
    task: Annotated[Task, typer.Argument(help="What to do with a row of digits.")],
    heads: Annotated[int, typer.Option(min=1, max=32, help="Heads in each layer.")] = 4,
    width: Annotated[int, typer.Option(min=1, max=512, help="The model's embed_dim.")] = 32,
    positions: Annotated[
        Positions, typer.Option(help="What tells the model where a token stands.")
    ] = Positions.learned,
    no_mask: Annotated[bool, typer.Option("--no-mask", help="Drop the causal mask.")] = False,
    steps: Annotated[int, typer.Option(min=1, max=100_000, help="Batches to train on.")] = 500,
    submission: SubmissionOption = None,
    output: OutputOption = None,
) -> None:
    """Train your model on a small task, and look at its attention."""
    if width % heads:
        raise WorkbookError(
            f"{heads} heads cannot share a width of {width}. Make --width a multiple of --heads."
        )
    _require("matplotlib")
    from autograder.lab.training import Experiment, run

    experiment = Experiment(task, heads, width, positions, not no_mask, steps)
    run(experiment, _read(submission), output or in_workbook("lab-output"))


@app.command()
def gpt2(
    prompt: Annotated[str, typer.Option(metavar="TEXT", help="The text to continue.")],
    tokens: Annotated[int, typer.Option(min=1, max=1024, help="How many tokens to add.")] = 20,
    model: Annotated[
        str, typer.Option(metavar="NAME_OR_FOLDER", help="A GPT-2 on Hugging Face, or a folder.")
    ] = "openai-community/gpt2",
    submission: SubmissionOption = None,
) -> None:
    """Load GPT-2's weights into your model, and let it write."""
    _require("huggingface_hub", "safetensors", "tokenizers")
    from autograder.lab.gpt2 import run

    run(model, prompt, tokens, _read(submission))


def _require(*libraries: str) -> None:
    if missing := " ".join(name for name in libraries if not find_spec(name)):
        raise WorkbookError(
            "The lab needs more libraries than grading does. Run `make lab` once, or:\n"
            f"  {sys.executable} -m pip install {missing}"
        )


def _read(submission: Path | None) -> Answers:
    if not submission and not find_root():
        raise WorkbookError("Go to the folder that holds exercises/, or give --submission PATH.")
    return Answers(submission or in_workbook("exercises"))
