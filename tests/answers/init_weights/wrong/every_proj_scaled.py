# mistakes: reader_scaled
import math

from torch import nn

from exercises.transformer.language_model import LanguageModel


def init_weights(model: LanguageModel) -> None:
    scaled = 0.02 / math.sqrt(2 * len(model.blocks))
    for pn, p in model.named_parameters():
        if p.dim() >= 2:
            is_residual = "proj" in pn or "mlp_out" in pn
            nn.init.normal_(p, mean=0.0, std=scaled if is_residual else 0.02)
        elif pn.endswith(".bias"):
            nn.init.constant_(p, 0.0)
