# As nanoGPT does it, with the student's own classes, and resetting the norms.
from torch import nn

from exercises.embeddings.token_embedding import TokenEmbedding
from exercises.positions.learned_positions import LearnedPositionalEmbedding
from exercises.transformer.layer_norm import LayerNorm1d

def start(module):
    if isinstance(module, (nn.Linear, TokenEmbedding, LearnedPositionalEmbedding)):
        nn.init.trunc_normal_(module.weight, std=0.02)
    if isinstance(module, nn.Linear) and module.bias is not None:
        module.bias.data.zero_()
    if isinstance(module, LayerNorm1d):
        nn.init.ones_(module.gamma)
        nn.init.zeros_(module.beta)

def init_weights(model):
    model.apply(start)
    for block in model.blocks:
        for layer in block.attention.out_proj, block.mlp_out:
            layer.weight.data /= (2 * len(model.blocks)) ** 0.5
