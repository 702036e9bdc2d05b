# Goes by the parameters' names alone, and has dropped the import of the model.
import torch

@torch.no_grad()
def init_weights(model):
    for name, p in model.named_parameters():
        if name.endswith(("out_proj.weight", "mlp_out.weight")):
            p.copy_(torch.randn(p.shape) * 0.02 * (2 * len(model.blocks)) ** -0.5)
        elif p.dim() == 2:
            p.data = 0.02 * torch.randn_like(p)
        elif "ln" not in name and "norm" not in name:
            p.zero_()
