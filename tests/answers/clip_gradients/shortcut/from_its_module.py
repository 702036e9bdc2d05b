from torch.nn.utils.clip_grad import clip_grad_norm_ as clip

def clip_gradients(parameters, max_norm):
    return float(clip(list(parameters), max_norm))
