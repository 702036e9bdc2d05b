# mistakes: parameters_replaced
import torch
from torch import nn

def init_weights(model):
    for name, module in model.named_modules():
        if hasattr(module, "weight"):
            std = 0.02 / ((2 * len(model.blocks)) ** 0.5 if "out" in name else 1)
            module.weight = nn.Parameter(std * torch.randn_like(module.weight))
        if getattr(module, "bias", None) is not None:
            nn.init.zeros_(module.bias)
