"""The simulated device refuses what CUDA refuses, and nothing else.

Where there is a GPU, each line is also run on it, which holds the simulation to the real thing.
"""

import copy
from contextlib import nullcontext

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch import nn

from autograder.checking.failure import Failure
from autograder.checking.remote import Worker
from autograder.worker import device
from autograder.worker.wire import Request, Setup
from tests.grading_helpers import SOLUTIONS, graded, solution

MISTAKES = [
    "x + torch.ones(3)",
    "torch.arange(3) * x",
    "x @ torch.ones(3, 2)",
    "x.masked_fill(torch.ones(2, 3).bool(), 0)",
    "torch.where(torch.ones(2, 3).bool(), x, 0)",
    "torch.zeros(2, 3).scatter(1, ids[:, None], 1.0)",
    "torch.cat([x, torch.ones(1, 3)])",
    "torch.stack([x.sum(), torch.tensor(1.0)])",
    "F.embedding(ids, torch.ones(3, 3))",
    "torch.eye(3)[ids]",
    "torch.zeros(2, 3).add_(x)",
    "torch.ones(3) * x.sum()",
    "x.gather(1, torch.zeros(2, 1).long())",
    "nn.Linear(3, 2)(x)",
    "x.type(torch.FloatTensor) + x",
    "torch.tensor([1.0, 2.0, 3.0]) + x",
    "x.numpy()",
    "np.asarray(x)",
]
LEGAL = [
    "x * torch.tensor(2.0)",
    "torch.where(x > 1, x, torch.tensor(0.0))",
    "x.masked_fill(x > 1, torch.tensor(0.0))",
    "x[torch.tensor([1, 0])]",
    "x[[1, 0]]",
    "x[[0, 1], [2, 0]]",
    "x[range(2), ids]",
    "x[np.array([1, 0])]",
    "x[:, [True, False, True]]",
    "x[ids[1]]",
    "x[x > 1]",
    "x[0] = torch.ones(3); x",
    "x[0, 1] = 5; x",
    "x[0] = True; x",
    "x[torch.arange(2), ids] = 1.0; x",
    "x[x > 1] = float('-inf'); x",
    "y = torch.zeros(2, 3); y[0] = x[1]; y",
    "y = torch.zeros(3); y[0] = x[1, 1]; y",
    "x.sum().item()",
    "f = copy.deepcopy(nn.Linear(3, 2).to(x).requires_grad_(False)); f.bias += 1; f(x).shape",
    "x.tolist()",
    "bool((x > 0).any())",
    "f'{x[1, 1]:.1f}'",
    "len(str(x)) > 0",
    "x.cpu().numpy().sum()",
    "F.one_hot(ids, 3)",
    "F.one_hot(ids)",
    "x.new_tensor([1.0, 2.0, 3.0]) + x",
    "x.new([1.0, 2.0, 3.0]) + x",
    "x.new_zeros(3) + x",
    "torch.tensor([1.0, 2.0, 3.0], device=x.device) + x",
    "torch.tensor(2.0, device=x.device, dtype=x.dtype) * x",
    "torch.tensor([x[0, 0], x[1, 1]], device=x.device)",
    "torch.as_tensor(np.ones(3), dtype=x.dtype, device=x.device) + x",
    "torch.as_tensor(x) + x",
    "torch.ones(3).to(x) + x",
    "torch.ones(3).type_as(x) + x",
    "torch.ones(3).to(x.device.type) + torch.ones(3, device=str(x.device)) + x",
    "torch.ones(3).to(device=x.device, dtype=x.dtype, non_blocking=True) + x",
    "torch.linspace(0, 1, 3, device=x.device) + torch.eye(3, device=x.device)",
    "torch.full((3,), 2.0, device=x.device) ** torch.arange(3, device=x.device)",
    "i = torch.tril_indices(2, 3, device=x.device); x[i[0], i[1]]",
    "with torch.device(x.device):\n y = torch.ones(3) + torch.tensor([1.0, 2.0, 3.0])\ny + x",
    "with torch.autocast(x.device.type, enabled=False):\n y = x * 2\ny",
    "torch.rand(3, generator=torch.Generator(x.device), device=x.device).shape[0]",
    "x.unsqueeze_(0).transpose_(1, 2)",
    "y = torch.empty(2, 3, device=x.device); torch.sin(x, out=y); y",
    "torch.view_as_real(torch.polar(x, x).conj() * 2)",
    "torch.einsum('ij,kj->ik', x, x)",
    "x.repeat_interleave(2, dim=1)",
    "torch.linalg.svdvals(x)",
    "torch.vmap(lambda row: row * 2)(x)",
    "copy.deepcopy(x) + x",
    "p = nn.Parameter(x); p.data = x * 2; p.detach() + 0",
    "m = nn.Linear(3, 3); n = nn.Linear(3, 3); n.weight = m.weight;"
    "both = nn.Sequential(m, n).to(x.device); both[0].weight is both[1].weight",
    "x.requires_grad_(); x[[1, 0]].square().sum().backward(); x.grad",
    "F.dropout(x, 0.5).shape[0]",
    "F.layer_norm(x, (3,)) + F.gelu(x, approximate='tanh')",
    "F.scaled_dot_product_attention(x[None, None], x[None, None], x[None, None])",
    "F.cross_entropy(x, ids)",
    "with torch.inference_mode():\n y = x[:, -2:].softmax(-1).to(torch.float64)\ny.clone()",
]


def run_line(_, line, where):
    with device.simulation() if where == device.NAME else nullcontext():
        result = evaluate(line, where)
        return result.cpu() if torch.is_tensor(result) else result


def evaluate(line, where):
    *statements, last = line.replace("; ", "\n").replace(";", "\n").split("\n")
    names = {"torch": torch, "nn": nn, "F": F, "np": np, "copy": copy}
    names["x"] = torch.arange(6.0).view(2, 3).to(where)
    names["ids"] = torch.tensor([2, 0]).to(where)
    exec("\n".join(statements), names)
    return eval(last, names)


@pytest.fixture(scope="module", params=[device.NAME, "cuda"])
def run(request):
    cuda = request.param == "cuda"
    if cuda and not torch.cuda.is_available():
        pytest.skip("no CUDA device")
    worker = Worker(Setup(SOLUTIONS, "softmax", cuda=cuda))
    yield lambda line: worker.run(Request(run_line, (line, request.param)))
    worker.close()


def test_every_mistake_is_refused(run):
    for line in MISTAKES:
        with pytest.raises(Failure, match="CPU"):
            run(line)
            print("allowed:", line)


def test_every_legal_idiom_gives_the_cpus_result(run):
    wrong = {}
    for line in LEGAL:
        try:
            got, expected = run(line), run_line(None, line, "cpu")
            same = torch.allclose(got, expected) if torch.is_tensor(got) else got == expected
            assert same, got
        except (Failure, Exception) as error:
            wrong[line] = str(error)
    assert not wrong, "\n".join(f"{line}\n    {error}" for line, error in wrong.items())


def test_an_answer_that_cannot_be_simulated_is_skipped_and_keeps_its_points():
    sparse = "(one_hot.view(-1, len(weight)).to(weight).to_sparse() @ weight)"
    sparse += ".view(*token_ids.shape, -1)"
    text = solution("one_hot_embedding", "one_hot.to(weight.dtype) @ weight", sparse)
    result = graded("one_hot_embedding", text.replace("one_hot.view", "one_hot.reshape"))
    assert result.score == 10
    assert any("cannot run this answer" in check.message for check in result.checks)


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without CUDA")
def test_cuda_that_cannot_start_is_a_skip_and_not_the_students_fault():
    worker = Worker(Setup(SOLUTIONS, "softmax", cuda=True))
    with pytest.raises(pytest.skip.Exception, match="CUDA could not start"):
        worker.run(Request(run_line, ("x", "cuda")))
