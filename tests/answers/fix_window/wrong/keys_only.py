# Masks the padded keys, and no longer the padded queries.
# mistakes: bug_3
# mark: 7 to 8
import torch


def window_mask(lengths: torch.Tensor, seq_len: int, radius: int) -> torch.Tensor:
    device = lengths.device
    near = torch.zeros(seq_len, seq_len, dtype=torch.bool, device=device)
    for query in range(seq_len):
        first = query - radius
        last = query + radius
        near[query, max(first, 0) : last + 1] = True
    is_real = torch.arange(seq_len, device=device) < lengths.unsqueeze(1)
    both_real = is_real.unsqueeze(1)
    itself = torch.eye(seq_len, dtype=torch.bool, device=device)
    return (near & both_real) | itself
