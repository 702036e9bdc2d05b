"""What travels between the judge and a worker.

A request is trusted, and is pickled. A reply is not: it is one line of JSON followed by the raw
bytes of its arrays, so that reading it can run no code.
"""

import io
import json
import math
import pickle
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from types import FunctionType
from typing import Any, NamedTuple

import cloudpickle
import numpy as np
import torch

from autograder.book import Exercise
from autograder.submission import Submission
from autograder.worker.bans import OffLimits

CHECKS = "autograder.checks"  # the package as which a book's checks are imported
READY = "ready"
MAX_JSON_BYTES = 2**20
_NAMES = "bool uint8 int8 int16 int32 int64 float16 bfloat16 float32 float64 complex64 complex128"
_NAME_OF = {getattr(torch, name): name for name in _NAMES.split()}
# NumPy has no bfloat16, and a byte from a worker need not be a valid bool.
_STORED_AS = {
    name: np.dtype({"bfloat16": "int16", "bool": "uint8"}.get(name, name))
    for name in _NAMES.split()
}
_SCALARS = {type(None), bool, int, float, str}
_to_json = json.JSONEncoder(check_circular=False).encode


@dataclass(frozen=True)
class Setup:
    """Tells a worker which answer to run."""

    submission: Submission
    id: str
    subject: str = ""  # which of its names; by default its only one, or else all together
    off_limits: OffLimits = OffLimits()
    errors: dict[str, str] = field(default_factory=dict)  # the exercise's own meanings of errors
    confined: bool = False
    cuda: bool = False

    @property
    def exercise(self) -> Exercise:
        return self.submission.book[self.id]


class Request(NamedTuple):
    """Asks for `probe(the student's function or class, *arguments)`."""

    probe: Callable[..., Any]
    arguments: tuple[Any, ...]
    afresh: bool = True  # import the student's files again first


class Packed:
    """A part of a request that is sent often. It arrives as the value itself."""

    def __init__(self, value: object, load: Callable[[bytes], Any] = pickle.loads) -> None:
        self.reduced = load, (encode_request(value),)


def kept(value: object) -> object:
    """A tensor that arrives as the same object each time, and so must never be written to."""
    return Packed(value, _load_once) if type(value) is torch.Tensor else value


class BadReply(Exception):
    """The bytes are not a reply."""


@dataclass(frozen=True)
class Opaque:
    """Stands for a value that cannot travel."""

    kind: str


def encode_request(request: object) -> bytes:
    buffer = io.BytesIO()
    _RequestPickler(buffer, pickle.HIGHEST_PROTOCOL).dump(request)
    return buffer.getvalue()


class _RequestPickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if type(value) is Packed:
            return value.reduced
        if type(value) is torch.Tensor:  # ten times faster than torch's own way
            return torch.from_numpy, (value.numpy(force=True),)
        if isinstance(value, (FunctionType, type)) and _is_check_module(value.__module__):
            return _load_once, (_dump_probe(value),)
        return NotImplemented


@lru_cache(maxsize=256)
def _dump_probe(probe: Any) -> bytes:
    for name in filter(_is_check_module, list(sys.modules)):
        cloudpickle.register_pickle_by_value(sys.modules[name])
    return cloudpickle.dumps(probe)


@lru_cache(maxsize=1024)
def _load_once(data: bytes) -> Any:
    return pickle.loads(data)


def _is_check_module(name: str) -> bool:
    """A probe from one of these travels by value, since a worker never imports them."""
    return name.startswith(f"{CHECKS}.") or name.rpartition(".")[2].startswith("test_")


def encode_reply(reply: object) -> bytes:
    blocks: list[bytes] = []
    header = _to_json(_tagged(reply, blocks))
    return b"".join([header.encode(), b"\n", *blocks])


def _tagged(value: Any, blocks: list[bytes]) -> Any:
    """The value for JSON, in which each object is a tag. Raw bytes go into `blocks`."""
    if type(value) in _SCALARS:
        return value
    if isinstance(value, torch.Tensor) and value.dtype in _NAME_OF and not value.is_meta:
        blocks.append(_bytes_of(value))
        return {"tensor": [_NAME_OF[value.dtype], value.shape]}
    if isinstance(value, list):
        return [_tagged(item, blocks) for item in value]
    if isinstance(value, dict):
        return {"dict": [(_tagged(k, blocks), _tagged(v, blocks)) for k, v in value.items()]}
    if isinstance(value, tuple):
        return {"tuple": [_tagged(item, blocks) for item in value]}
    if isinstance(value, (set, frozenset)):
        return {"set": [_tagged(item, blocks) for item in value]}
    if isinstance(value, bytes):
        blocks.append(bytes(value))
        return {"bytes": len(blocks[-1])}
    if isinstance(value, np.ndarray) and str(value.dtype) in _STORED_AS:
        blocks.append(value.tobytes())
        return {"array": [str(value.dtype), value.shape]}
    if isinstance(value, np.generic):  # of these, only float64 is a Python number
        return value.item() if isinstance(value, float) else _tagged(np.asarray(value), blocks)
    if isinstance(value, (torch.Tensor, np.ndarray)):
        return {"opaque": f"{type(value).__name__} without readable numbers"}
    return {"opaque": type(value).__name__}


def _bytes_of(tensor: torch.Tensor) -> bytes:
    if tensor.layout != torch.strided:
        tensor = tensor.detach().to_dense()
    if tensor.dtype == torch.bfloat16:
        tensor = tensor.detach().view(torch.int16)
    return tensor.numpy(force=True).tobytes()


def decode_reply(data: bytes) -> Any:
    stream = io.BytesIO(data)

    def array(dtype: str, shape: list[int]) -> np.ndarray:
        stored = _STORED_AS[dtype]
        if min(shape, default=0) < 0:
            raise ValueError(shape)
        block = stream.read(math.prod(map(int, shape)) * stored.itemsize)
        return np.ndarray(shape, stored, block).astype(bool if dtype == "bool" else stored)

    def untagged(tagged: dict[str, Any]) -> Any:
        [(tag, content)] = tagged.items()
        match tag:
            case "dict":
                return dict(content)
            case "tuple":
                return tuple(content)
            case "set":
                return set(content)
            case "bytes":
                return array("uint8", [content]).tobytes()
            case "array":
                return array(*content)
            case "tensor":
                tensor = torch.from_numpy(array(*content))
                return tensor.view(torch.bfloat16) if content[0] == "bfloat16" else tensor
        return Opaque(str(tagged["opaque"])[:80])

    try:
        header = stream.readline(MAX_JSON_BYTES).decode()
        return json.JSONDecoder(object_hook=untagged).raw_decode(header)[0]
    except (ValueError, TypeError, LookupError, OverflowError, RuntimeError) as error:
        raise BadReply from error
