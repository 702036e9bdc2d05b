"""A reply arrives as it was sent, and no bytes can make the judge do more than refuse them."""

import json
import pickle
from contextlib import suppress

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from autograder.worker.wire import BadReply, Opaque, decode_reply, encode_reply, encode_request

quick = settings(derandomize=True, max_examples=100, deadline=None, database=None)
ARRAYS = arrays.arrays(
    st.sampled_from(["bool", "uint8", "int64", "float16", "float32", "float64"]),
    arrays.array_shapes(min_dims=0, min_side=0, max_side=3),
)
SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text()
VALUES = st.recursive(
    SCALARS | ARRAYS | ARRAYS.map(lambda array: torch.from_numpy(array.T)),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(st.text(), inner),
    max_leaves=6,
)
JUNK = st.recursive(
    SCALARS | st.sampled_from(["float32", "bool", "bfloat16", "object"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["tensor", "array", "tuple", "dict", "opaque"]), inner)
    ),
    max_leaves=8,
)


@quick
@given(VALUES)
def test_a_reply_survives_the_trip(value):
    assert repr(decode_reply(encode_reply(value))) == repr(value)


@quick
@given(ARRAYS, st.booleans())
def test_a_tensor_in_a_request_keeps_its_values_and_its_order_in_memory(array, transposed):
    sent = torch.from_numpy(array.T if transposed else array)
    arrived = pickle.loads(encode_request(sent))
    assert repr(arrived) == repr(sent) and arrived.is_contiguous() == sent.is_contiguous()


@quick
@given(JUNK, st.binary(max_size=32))
def test_junk_is_refused_or_read_as_plain_data(header, tail):
    with suppress(BadReply):
        value = decode_reply(json.dumps(header).encode() + b"\n" + tail)
        assert isinstance(encode_reply(value), bytes)


@pytest.mark.parametrize(
    "data",
    [
        pickle.dumps(print),
        b"[" * 100_000,
        b'{"tensor": ["float32", [1000000, 1000000]]}\n',
        b'{"tensor": ["float32", [-1]]}\n1234',
        b'{"array": ["object", [1]]}\n12345678',
        json.dumps("x" * 2**21).encode(),
    ],
    ids=["a pickle", "deep", "huge", "negative size", "objects", "long"],
)
def test_a_hostile_reply_is_refused(data):
    with pytest.raises(BadReply):
        decode_reply(data)


def test_an_object_arrives_as_its_type_name_alone():
    assert decode_reply(encode_reply([print, np.array(["a"])])) == [
        Opaque("builtin_function_or_method"),
        Opaque("ndarray without readable numbers"),
    ]
