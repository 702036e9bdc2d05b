"""A published model's files, from a folder or from Hugging Face."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from huggingface_hub import errors, hf_hub_download
from torch import Tensor

from autograder.errors import WorkbookError


@contextmanager
def model_file(name: str, filename: str, *, remedy: str) -> Iterator[Path]:
    """One of the model's files. An error in the block is put down to that file."""
    try:
        folder = Path(name).expanduser()
        if folder.is_dir() and not (folder / filename).is_file():
            raise FileNotFoundError("there is no such file")
        yield folder / filename if folder.is_dir() else Path(hf_hub_download(name, filename))
    except errors.LocalEntryNotFoundError as error:
        raise WorkbookError(
            f"Cannot download {name} from Hugging Face: you seem to be offline. Connect and check "
            "the name, or give --model a folder that holds the model. Only the first run downloads."
        ) from error
    except (errors.HFValidationError, errors.RepositoryNotFoundError) as error:
        raise WorkbookError(
            f"{name} is neither a folder nor a public model on Hugging Face. {remedy}"
        ) from error
    except Exception as error:  # tokenizers and safetensors raise nothing narrower
        raise WorkbookError(f"Cannot use {filename} of {name}: {error}. {remedy}") from error


def check_settings(config: Mapping[str, Any], allowed: Mapping[str, list[Any]], whose: str) -> None:
    """A setting that is left out counts as its first allowed value."""
    for setting, values in allowed.items():
        if config.get(setting, values[0]) not in values:
            raise ValueError(f"its {setting} is {config[setting]}, and {whose} is {values[0]}")


def positive(config: Mapping[str, Any], sizes: Iterable[str]) -> Iterator[int]:
    for size in sizes:
        if type(config.get(size)) is not int or config[size] < 1:
            raise ValueError(f"it gives no positive {size}")
        yield config[size]


def take(stored: Mapping[str, Tensor], key: str, *shape: int) -> Tensor:
    if key not in stored or stored[key].shape != shape:
        raise ValueError(f"it has no {key} of shape {shape}, which config.json implies")
    return stored[key]
