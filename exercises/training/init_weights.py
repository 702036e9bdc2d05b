import math

from torch import nn

from exercises.transformer.language_model import LanguageModel


def init_weights(model: LanguageModel) -> None:
    """Give a newly built `LanguageModel` GPT-2's starting values. Change it, and return None.

    Whatever values they had, these become independent draws from a normal distribution with
    mean 0 and the standard deviation given, where n_layers is the number of `model.blocks`:

        token_embedding.weight, positions.weight                   0.02
        each block's attention.qkv_proj.weight and mlp_in.weight   0.02
        each block's attention.out_proj.weight and mlp_out.weight  0.02 / sqrt(2 * n_layers)

    - The bias of every `nn.Linear` that has one becomes 0.
    - The norms of a new model scale by 1 and shift by 0, and still do so afterwards.
    - Every parameter stays the same object, and stays trainable. So `lm_head` is still tied.

    The checks pass your own `LanguageModel`, whose tables need not be `nn.Embedding`s. It may be
    float32 or float64, on any device. Leave the random seed to the caller.

    >>> model = LanguageModel(vocab_size=50, embed_dim=64, n_heads=2, n_layers=2, max_seq_len=8)
    >>> init_weights(model)
    >>> block = model.blocks[0]
    >>> [round(layer.weight.std().item(), 3) for layer in (block.mlp_in, block.mlp_out)]
    [0.02, 0.01]
    """
    raise NotImplementedError
