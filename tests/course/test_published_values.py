"""The solutions reproduce well-known published values, and the figures that the lessons quote."""

import pytest
import torch
import torch.nn.functional as F
from torch import nn


def printed(values):
    """Equal to values that were printed with four decimals."""
    return pytest.approx(values, abs=6e-5)


def test_lookup_product_and_linear_layer_give_the_published_row(solutions):
    torch.manual_seed(123)
    embedding, ids = nn.Embedding(4, 5), torch.tensor([2, 3, 1])
    product = solutions["one_hot_embedding"].one_hot_embedding(ids, embedding.weight)
    layer = solutions["embedding_as_linear"].embedding_as_linear(embedding)
    for rows in (embedding(ids), product, layer(F.one_hot(ids, 4).float())):
        assert rows[0].tolist() == printed([0.6957, -1.8061, -1.1589, 0.3255, -0.6315])


def test_unscaled_causal_attention_gives_the_published_weights_and_output(solutions):
    torch.manual_seed(42)
    x = torch.randn(4, 8, 32)
    k, q, v = (nn.Linear(32, 16, bias=False)(x) for _ in range(3))
    mask = solutions["causal_mask"].causal_mask(8)
    output, weights = solutions["scaled_attention"].scaled_attention(q * 4, k, v, mask)
    assert weights[0, 3].tolist() == printed([0.1288, 0.3380, 0.1376, 0.3956, 0, 0, 0, 0])
    assert output[0, 1, :4].tolist() == printed([0.4058, -0.0920, -0.7653, -0.5147])


@pytest.mark.parametrize(
    ("scale", "expected"),
    [(1, [0.1925, 0.1426, 0.2351, 0.1426, 0.2872]), (8, [0.0326, 0.0030, 0.1615, 0.0030, 0.8000])],
)
def test_softmax_turns_peaky(solutions, scale, expected):
    logits = scale * torch.tensor([0.1, -0.2, 0.3, -0.2, 0.5])
    assert solutions["softmax"].softmax(logits).tolist() == printed(expected)


@pytest.mark.parametrize(
    ("vocab_size", "embed_dim", "mebibytes"),
    [(50_257, 768, 147), (32_000, 4_096, 500), (32_000, 8_192, 1_000)],
)
def test_what_a_tied_table_costs(solutions, vocab_size, embed_dim, mebibytes):
    size = solutions["embedding_bytes"].embedding_bytes(vocab_size, embed_dim, torch.float32, True)
    assert round(size / 2**20) == mebibytes


def test_neighbouring_positions_have_the_similarity_in_the_lesson(solutions):
    table = solutions["sinusoidal_encoding"].sinusoidal_encoding(50, 64)
    similarity = solutions["cosine_similarity"].cosine_similarity_matrix(table)
    assert similarity.diagonal(1).tolist() == pytest.approx([0.966] * 49, abs=5e-4)


def test_the_model_has_as_many_parameters_as_gpt2(solutions):
    with torch.device("meta"):
        model = solutions["language_model"].LanguageModel(50_257, 768, 12, 12, 1_024)
    assert sum(parameter.numel() for parameter in model.parameters()) == 124_439_808


def test_the_llama_has_as_many_parameters_as_smollm2(solutions):
    with torch.device("meta"):
        model = solutions["llama_model"].Llama(49_152, 576, 9, 3, 1_536, 30)
    assert sum(parameter.numel() for parameter in model.parameters()) == 134_515_008


def test_grouped_attention_is_torchs_own_whole_and_in_pieces(solutions):
    torch.manual_seed(0)
    attention = solutions["grouped_attention"].GroupedAttention(24, 6, 2, rope_base=50.0)
    x, cache = torch.randn(2, 7, 24), solutions["kv_cache"].KVCache()
    layers = attention.q_proj, attention.k_proj, attention.v_proj
    q, k, v = (layer(x).view(2, 7, -1, 4).transpose(1, 2) for layer in layers)
    q, k = (solutions["rope"].apply_rope(each, base=50.0) for each in (q, k))
    heads = F.scaled_dot_product_attention(q, k, v, is_causal=True, enable_gqa=True)
    expected = attention.out_proj(heads.transpose(1, 2).flatten(2))
    pieces = [attention(piece, cache) for piece in x.split([3, 1, 3], dim=1)]
    assert torch.allclose(attention(x), expected, atol=1e-6)
    assert torch.allclose(torch.cat(pieces, dim=1), expected, atol=1e-6)


def test_adamw_takes_the_steps_of_torchs_own(solutions):
    torch.manual_seed(0)
    start, grads = torch.randn(2, 5).double(), torch.randn(20, 2, 5).double()
    ends = []
    for build in (solutions["adamw"].AdamW, torch.optim.AdamW):
        p, q = map(nn.Parameter, start.clone())
        groups = [{"params": [p]}, {"params": [q], "betas": (0.8, 0.95), "weight_decay": 0.3}]
        optimizer = build(groups, lr=0.1, eps=1e-3)
        for step, (p_grad, q_grad) in enumerate(grads):
            p.grad, q.grad = p_grad if step % 3 else None, q_grad
            optimizer.step()
        ends.append([*p.tolist(), *q.tolist()])
    assert ends[0] == pytest.approx(ends[1], abs=1e-12)


def test_after_init_weights_the_first_loss_is_that_of_an_even_guess(solutions):
    torch.manual_seed(0)
    model = solutions["language_model"].LanguageModel(500, 32, 2, 2, 16)
    nn.init.normal_(model.token_embedding.weight)
    solutions["init_weights"].init_weights(model)
    inputs, targets = torch.randint(500, (2, 8, 16))
    loss = solutions["cross_entropy"].cross_entropy(model(inputs), targets)
    assert loss.exp().item() == pytest.approx(500, rel=0.05)
