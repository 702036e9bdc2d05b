# mistakes: norms_zeroed no_factor_two
# mark: 5 to 6.5
from torch import nn

def init_weights(model):
    for name, p in model.named_parameters():
        if p.dim() == 1:
            nn.init.zeros_(p)
        else:
            nn.init.normal_(p, std=0.02 / (len(model.blocks) ** 0.5 if "out" in name else 1))
