import pytest

from autograder.submission import read_files, warnings_about
from tests.built_in import BOOK
from tests.grading_helpers import graded, solution
from tests.submission.samples import as_bytes

EINOPS = """
import einops
import no_such_package
from einops.layers.torch import Rearrange
from jaxtyping import Float
from torch import Tensor


def reshape_for_multihead(tensor: Float[Tensor, "b s e"], n_heads) -> Float[Tensor, "b h s d"]:
    if tensor.shape[-1] % n_heads:
        raise ValueError("the heads must divide the width")
    heads = einops.rearrange(tensor, "b s (h d) -> b s h d", h=n_heads)
    return Rearrange("b s h d -> b h s d")(heads)
"""


def warned(text, packages=(), **others):
    files = {"softmax.py": text} | {f"{name}.py": code for name, code in others.items()}
    return warnings_about(read_files(BOOK, as_bytes(files)), ["softmax"], packages)


def test_a_package_that_class_may_lack_is_warned_of_though_it_is_installed():
    text = "import math\nfrom rich import print\ndef softmax(x): print(x)"
    [warning] = warned(text)
    assert warning.startswith("softmax.py:2 imports rich, which may be missing in class")
    assert not warned(text, packages=["rich"])


def test_a_helper_is_warned_of_only_with_an_answer_that_imports_it():
    helpers = {"mine": "import rich\nrich.print()", "rope": "import its", "its": "import typer"}
    [warning] = warned("import mine", **helpers)
    assert warning.startswith("mine.py:1 imports rich")


def test_an_unused_import_is_warned_of_as_that():
    assert "never uses" in warned("import seaborn\ndef softmax(x): ...")[0]


def test_no_stub_and_no_guarded_import_is_warned_of():
    stubs = read_files(BOOK, as_bytes({f"{id}.py": each.stub for id, each in BOOK.items()}))
    assert not warnings_about(stubs, BOOK)
    assert not warned("try:\n    import scipy\nexcept ImportError:\n    scipy = None")


@pytest.mark.parametrize("confined", [False, True])
def test_einops_and_jaxtyping_earn_full_marks_beside_an_unused_import(confined):
    assert graded("reshape_for_multihead", EINOPS, confined=confined).score == 10


def test_an_odd_escape_costs_nothing_where_warnings_are_errors():
    strict = "import warnings\nwarnings.simplefilter('error')\n"
    uses = "from exercises.tensors.softmax import softmax as mine\nmine(torch.ones(1))\n"
    answer = f"{strict}import torch\n{uses}{solution('scaled_attention')}"
    odd = solution("softmax") + 'NOTE = "x - \\max x"\n'
    assert graded("scaled_attention", answer, softmax=odd).score == 10
