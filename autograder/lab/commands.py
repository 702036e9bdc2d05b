"""`autograder lab`"""

import shlex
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
    typer.Option(metavar="DIR", help="Where the results go.", show_default="lab-output"),
]
ChatModelOption = Annotated[
    str, typer.Option(metavar="NAME_OR_FOLDER", help="A Llama on Hugging Face, or a folder.")
]
CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CHAT_LIBRARIES = ("huggingface_hub", "jinja2", "regex", "safetensors")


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


@app.command()
def text(
    file: Annotated[
        Path | None,
        typer.Argument(help="Plain text to learn from.", show_default="Python's help pages"),
    ] = None,
    steps: Annotated[
        int | None,
        typer.Option(min=1, max=100_000, help="Batches in all.", show_default="up to 3,000"),
    ] = None,
    restart: Annotated[
        bool, typer.Option("--restart", help="Train afresh, rather than resume.")
    ] = False,
    prompt: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Continue this with the saved model.")
    ] = None,
    tokens: Annotated[int, typer.Option(min=1, max=8192, help="How many to add to it.")] = 200,
    submission: SubmissionOption = None,
    output: OutputOption = None,
) -> None:
    """Train your tokenizer and model on a text. Run it again to resume."""
    if prompt is not None and (steps or restart):
        raise WorkbookError("--prompt trains nothing. Train first, then give it without the rest.")
    _require("matplotlib", "regex", "safetensors")
    from autograder.lab.pretraining import run, sample

    answers, folder = _read(submission), output or in_workbook("lab-output")
    if prompt is None:
        run(file, steps, restart, answers, folder, _given(submission=submission, output=output))
    else:
        sample(file, prompt, tokens, answers, folder)


@app.command()
def chat(
    prompt: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Reply to this, and leave.")
    ] = None,
    tokens: Annotated[int, typer.Option(min=1, max=8192, help="The longest reply.")] = 256,
    temperature: Annotated[
        float | None, typer.Option(help="Sample, rather than take the likeliest token.")
    ] = None,
    top_k: Annotated[int | None, typer.Option(min=1, help="Sample from this many tokens.")] = None,
    top_p: Annotated[
        float | None, typer.Option(help="Sample from the tokens that make up this probability.")
    ] = None,
    seed: Annotated[
        int | None, typer.Option(min=0, max=2**32 - 1, help="Makes sampling repeatable.")
    ] = None,
    no_cache: Annotated[
        bool, typer.Option("--no-cache", help="Read everything again for each token.")
    ] = False,
    tuned: Annotated[
        Path | None, typer.Option(metavar="FILE", help="What `lab tune` saved.")
    ] = None,
    model: ChatModelOption = CHAT_MODEL,
    submission: SubmissionOption = None,
) -> None:
    """Load a chat model's weights into your Llama, and talk to it."""
    if temperature and not 0.001 <= temperature <= 1000:
        raise WorkbookError("Give a --temperature from 0.001 to 1000, or 0 for no sampling.")
    if top_p is not None and not 0 < top_p <= 1:
        raise WorkbookError("Give a --top-p above 0, and at most 1.")
    if temperature is None:
        temperature = 1.0 if top_k or top_p else 0.0
    _require(*CHAT_LIBRARIES)
    from autograder.lab.chat import run
    from autograder.lab.conversation import Replies, Sampling

    replies = Replies(tokens, Sampling(temperature, top_k, top_p), not no_cache)
    run(model, prompt, replies, seed, tuned, _read(submission))


@app.command()
def tune(
    file: Annotated[
        Path, typer.Argument(help="Lines of `You: ...` and `Model: ...`, or a text to recite.")
    ],
    prompt: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="Asked before and after.", show_default="the first"),
    ] = None,
    steps: Annotated[int, typer.Option(min=1, max=100_000, help="The most updates.")] = 200,
    model: ChatModelOption = CHAT_MODEL,
    submission: SubmissionOption = None,
    output: OutputOption = None,
) -> None:
    """Teach the chat model a few lines, with your LoRA."""
    _require(*CHAT_LIBRARIES)
    from autograder.lab.tuning import run

    options = _given(model=model != CHAT_MODEL and model, submission=submission)
    run(file, model, prompt, steps, _read(submission), output or in_workbook("lab-output"), options)


def _given(**options: object) -> list[str]:
    """The options that have a value, as they would be typed."""
    return [word for name, value in options.items() if value for word in (f"--{name}", str(value))]


def _require(*libraries: str) -> None:
    if missing := " ".join(name for name in libraries if not find_spec(name)):
        raise WorkbookError(
            "The lab needs more libraries than grading does. To install them and go on:\n"
            f"  {_through_make(sys.argv[2:])}\n"
            f"Or, without make:\n  {sys.executable} -m pip install {missing}"
        )


def _through_make(arguments: list[str]) -> str:
    """The line passes through the user's shell, make, and make's shell."""
    words = shlex.join(arguments).replace("$", "$$")
    reads_better = " " in words and not set(words) & set('"$`\\!')
    return "make lab ARGS=" + (f'"{words}"' if reads_better else shlex.quote(words))


def _read(submission: Path | None) -> Answers:
    if not submission and not find_root():
        raise WorkbookError("Go to the folder that holds exercises/, or give --submission PATH.")
    return Answers(submission or in_workbook("exercises"))
