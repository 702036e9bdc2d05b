"""`lab text`: the student's tokenizer and model learn from a text."""

import hashlib
import math
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn

from autograder.errors import WorkbookError, writing
from autograder.lab import checkpoints, text_model
from autograder.lab.answers import Answers
from autograder.lab.corpus import python_help, read_corpus
from autograder.lab.device import best_device
from autograder.lab.figures import save
from autograder.lab.progress import training_bar
from autograder.lab.text_model import RESTART, Checkpoint, Record, Sizes
from autograder.lab.tokenizer import Tokenizer
from autograder.lab.training_plots import held_out_curve
from autograder.terminal import command, counted, show, stream

SIZES = Sizes(width=128, heads=4, layers=2, context=64)
STEPS, BATCH, DROPOUT = 3000, 16, 0.1
WARMUP = 100  # after 10, the model is slow to learn more than how common each token is
MOST_PASSES = 20  # over a short text, which more would only teach by heart
PEAK, FLOOR, WEIGHT_DECAY, MAX_NORM = 3e-3, 1e-4, 0.1, 1.0
LOOKS, HELD_OUT_WINDOWS, TEMPERATURE = 10, 256, 0.8
MOST_BYTES = 10_000_000


class Parts(NamedTuple):
    """The student's answers, under their exercises' ids."""

    language_model: Callable
    generate: Callable
    bpe_train: Callable
    bpe_encode: Callable
    make_batch: Callable
    cross_entropy: Callable
    init_weights: Callable
    adamw: Callable
    lr_schedule: Callable
    clip_gradients: Callable


def run(
    file: Path | None,
    steps: int | None,
    restart: bool,
    answers: Answers,
    folder: Path,
    options: list[str],
) -> None:
    """`options` are those that lead to the same checkpoint and answers again."""
    text, saved = read_corpus(file, MOST_BYTES) if file else python_help(), _saved(file, folder)
    again = f"{command()} {shlex.join(['lab', 'text', *([str(file)] if file else []), *options])}"
    with answers.using(*Parts._fields) as found:
        parts = Parts(*found)
        parts.generate(parts.language_model(2, 8, 2, 1, 2), torch.tensor([[0]]), 1, 2)
        checkpoints.check_writable(saved)
        earlier = text_model.read(saved) if saved.exists() and not restart else None
        training = Training(parts, text, earlier, steps)
        record = training.record
        if restart and saved.exists():
            with writing(saved.with_suffix(".old.safetensors")) as old:
                saved.replace(old)
        if len(record.losses) >= record.steps:
            show(f"{saved} has had {record.steps:,} steps. Give more --steps, or --restart.")
            training.look(record.steps)
        elif not training.run(saved):
            show(f"Saved {saved} at step {len(record.losses):,}. To go on:\n  {again}")
            raise KeyboardInterrupt
        bigram = bigram_loss(training.tokens, *training.held_out, len(training.tokenizer))
        show(_results(record, bigram))
    title = file.name if file else "Python's help pages"
    save(held_out_curve(title, record.losses, record.held_out, bigram), saved.with_suffix(".png"))
    show(f"The model is in {saved}. To make it write:\n  {again} --prompt TEXT")


def sample(file: Path | None, prompt: str, n_tokens: int, answers: Answers, folder: Path) -> None:
    if not (saved := _saved(file, folder)).exists():
        raise WorkbookError(f"There is no {saved} yet. Train first: leave out --prompt.")
    checkpoint = text_model.read(saved)
    sizes = checkpoint.record.sizes
    with answers.using("language_model", "generate", "bpe_encode") as parts:
        language_model, generate, bpe_encode = parts
        tokenizer = text_model.make_tokenizer(checkpoint.record.merges, bpe_encode)
        model = language_model(len(tokenizer), *sizes).to(best_device())
        text_model.restore(model, checkpoint)
        torch.seed()
        ids = tokenizer.encode(prompt or "\n")
        stream(_written(generate, model, tokenizer, ids, n_tokens, sizes.context) + "\n")


class Training:
    def __init__(
        self, parts: Parts, text: str, earlier: Checkpoint | None, steps: int | None
    ) -> None:
        self.parts, device = parts, best_device()
        cut, text_hash = len(text) * 9 // 10, hashlib.sha256(text.encode()).hexdigest()
        if earlier and earlier.record.text_hash != text_hash:
            raise WorkbookError(f"The checkpoint of that name is from another text. {RESTART}")
        if earlier:
            self.record = record = earlier.record
        else:
            show(f"Learning merges from {len(text):,} characters with your train_bpe…")
            merges = text_model.learn_merges(text[:cut], parts.bpe_train)
            self.record = record = Record(text_hash, merges, SIZES, STEPS)
        self.tokenizer = text_model.make_tokenizer(record.merges, parts.bpe_encode)
        self.tokens, held_out = (
            torch.tensor(self.tokenizer.encode(part), device=device)
            for part in (text[:cut], text[cut:])
        )
        context = record.sizes.context
        if min(len(self.tokens), len(held_out)) <= context:
            raise WorkbookError(
                f"The text is too short: its last tenth, which is held out, has "
                f"{counted(len(held_out), 'token')} and needs {context + 1}. Give several pages."
            )
        windows = held_out.unfold(0, context + 1, context)
        windows = windows[:: math.ceil(len(windows) / HELD_OUT_WINDOWS)]
        self.held_out = windows[:, :-1].contiguous(), windows[:, 1:].contiguous()
        if not earlier:
            enough = MOST_PASSES * len(self.tokens) // (BATCH * context)
            record.steps = min(STEPS, max(2 * WARMUP, enough))
        record.steps = max(steps or record.steps, len(record.losses))
        self._build(earlier, device)
        size = sum(parameter.numel() for parameter in self.model.parameters())
        show(
            f"{len(self.tokens):,} tokens to learn from and {len(held_out):,} held out, of "
            f"{len(self.tokenizer)} kinds. {size:,} parameters on {device}."
        )

    def _build(self, earlier: Checkpoint | None, device: str) -> None:
        torch.manual_seed(0)
        self.model = self.parts.language_model(len(self.tokenizer), *self.record.sizes, DROPOUT)
        self.parts.init_weights(self.model)
        parameters = list(self.model.to(device).parameters())
        matrices = {"params": [each for each in parameters if each.dim() > 1]}
        vectors = {"params": [each for each in parameters if each.dim() < 2], "weight_decay": 0.0}
        self.optimizer = self.parts.adamw(
            [matrices, vectors], PEAK, (0.9, 0.99), 1e-8, WEIGHT_DECAY
        )
        if earlier:
            text_model.restore(self.model, earlier)
            state = self.optimizer.state_dict() | {"state": earlier.optimizer_state}
            self.optimizer.load_state_dict(state)

    def run(self, file: Path) -> bool:
        """Train to the end, and return whether no Ctrl-C came first."""
        record = self.record
        if record.losses:
            show(f"Going on from step {len(record.losses):,} of {file}")
        with (
            checkpoints.patient() as interrupted,
            training_bar(record.steps, len(record.losses)) as advance,
        ):
            for step in range(len(record.losses) + 1, record.steps + 1):
                record.losses.append(self._step(step))
                advance(record.losses[-1])
                due = step % math.ceil(record.steps / LOOKS) == 0 or step == record.steps
                if due:
                    self.look(step)
                if (stop := interrupted.is_set()) or due:
                    text_model.write(file, record, self.model, self.optimizer)
                if stop:
                    return False
        return True

    def _step(self, step: int) -> float:
        parts, steps = self.parts, self.record.steps
        torch.manual_seed(step)  # so that a run that was resumed draws what an unbroken one does
        for group in self.optimizer.param_groups:
            group["lr"] = parts.lr_schedule(step - 1, PEAK, FLOOR, min(WARMUP, steps // 2), steps)
        inputs, targets = parts.make_batch(self.tokens, BATCH, self.record.sizes.context)
        self.optimizer.zero_grad()
        loss = parts.cross_entropy(self.model.train()(inputs), targets)
        loss.backward()
        parts.clip_gradients(self.model.parameters(), MAX_NORM)
        self.optimizer.step()
        return loss.item()

    @torch.no_grad()
    def look(self, step: int) -> None:
        """Measure the held-out loss, and show what the model writes."""
        (inputs, targets), context = self.held_out, self.record.sizes.context
        logits = torch.cat([self.model.eval()(batch) for batch in inputs.split(BATCH)])
        loss = float(self.parts.cross_entropy(logits, targets))
        if not math.isfinite(loss):
            raise ArithmeticError(f"the held-out loss is {loss} at step {step}")
        self.record.held_out.append((step, loss))
        start = self.tokens[:1].tolist()
        text = _written(self.parts.generate, self.model, self.tokenizer, start, context, context)
        # `show` would write over the progress bar.
        stream(f"Step {step:,}: held-out loss {loss:.3f}\n    {' '.join(text.split())}\n")


def bigram_loss(tokens: Tensor, inputs: Tensor, targets: Tensor, vocab_size: int) -> float:
    """The loss of counting which token follows which, with the smoothing that suits it best."""
    pairs = (tokens[:-1] * vocab_size + tokens[1:]).bincount(minlength=vocab_size**2)
    counts = pairs.view(vocab_size, vocab_size).float()
    overall = (counts.sum(dim=0) + 1) / (counts.sum() + vocab_size)
    smoothed = (counts + weight * overall for weight in (1, 3, 10, 30, 100))
    tables = (each / each.sum(dim=1, keepdim=True) for each in smoothed)
    return min(-table[inputs, targets].log().mean().item() for table in tables)


def _results(record: Record, bigram: float) -> str:
    (_, last), (step, lowest) = record.held_out[-1], min(record.held_out, key=lambda each: each[1])
    results = f"Held-out loss: {last:.3f} for your model, {bigram:.3f} for a bigram model."
    if last > lowest + 0.05:
        results += f"\nIt was {lowest:.3f} at step {step:,}, then learned the text by heart."
    return results


@torch.no_grad()
def _written(
    generate: Callable,
    model: nn.Module,
    tokenizer: Tokenizer,
    ids: list[int],
    n_tokens: int,
    context: int,
) -> str:
    prompt = torch.tensor([ids], device=next(model.parameters()).device)
    continued = generate(model.eval(), prompt, n_tokens, context, TEMPERATURE)
    return "".join(tokenizer.decode(continued[0].tolist()))


def _saved(file: Path | None, folder: Path) -> Path:
    return folder / (f"text_{file.stem}.safetensors" if file else "text.safetensors")
