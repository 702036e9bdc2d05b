# Mends the right edge alone.
# mistakes: bug_1 bug_3
# mark: 4.5 to 6
import torch


def window_mask(lengths: torch.Tensor, seq_len: int, radius: int) -> torch.Tensor:
    device = lengths.device
    near = torch.zeros(seq_len, seq_len, dtype=torch.bool, device=device)
    for query in range(seq_len):
        first = query - radius
        last = query + radius
        near[query, first : last + 1] = True
    is_real = torch.arange(seq_len, device=device) < lengths.unsqueeze(1)
    both_real = is_real.unsqueeze(-1) & is_real.unsqueeze(2)
    itself = torch.eye(seq_len, dtype=torch.bool, device=device)
    return (near & both_real) | itself
