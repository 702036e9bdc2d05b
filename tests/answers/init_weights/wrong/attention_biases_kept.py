# mistakes: no_factor_two some_biases_kept
import math

from torch import nn

from exercises.transformer.language_model import LanguageModel


def init_weights(model: LanguageModel) -> None:
    nn.init.normal_(model.token_embedding.weight, 0, 0.02)
    nn.init.normal_(model.positions.weight, 0, 0.02)
    resid_std = 0.02 / math.sqrt(len(model.blocks))
    for block in model.blocks:
        nn.init.normal_(block.attention.qkv_proj.weight, 0, 0.02)
        nn.init.normal_(block.attention.out_proj.weight, 0, resid_std)
        nn.init.normal_(block.mlp_in.weight, 0, 0.02)
        nn.init.normal_(block.mlp_out.weight, 0, resid_std)
        nn.init.zeros_(block.mlp_in.bias)
        nn.init.zeros_(block.mlp_out.bias)
