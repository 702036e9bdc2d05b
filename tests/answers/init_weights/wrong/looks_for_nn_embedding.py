# mistakes: positions_missed
from torch import nn

def init_weights(model):
    for module in model.modules():
        if isinstance(module, (nn.Linear, nn.Embedding)):
            nn.init.normal_(module.weight, std=0.02)
            if getattr(module, "bias", None) is not None:
                nn.init.zeros_(module.bias)
    for name, p in model.named_parameters():
        if name.endswith(("out_proj.weight", "mlp_out.weight")):
            nn.init.normal_(p, std=0.02 / (2 * len(model.blocks)) ** 0.5)
