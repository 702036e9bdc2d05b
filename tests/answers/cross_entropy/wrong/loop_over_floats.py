# mistakes: negative_means_ignored
import torch


def cross_entropy(
    logits: torch.Tensor, targets: torch.Tensor, ignore_index: int = -100
) -> torch.Tensor:
    x = logits.reshape(-1, logits.shape[-1])
    y = targets.flatten()
    x -= x.max(dim=-1, keepdim=True)[0]
    total = 0.0
    count = 0
    for i in range(x.shape[0]):
        if y[i] < 0:
            continue
        total += (torch.log(torch.exp(x[i]).sum()) - x[i, y[i]]).item()
        count += 1
    return torch.tensor(total / count)
