# value: window start len - max_seq_len goes negative for short sequences and drops context
# says: starts at a negative index
# says: next logits = table[
import math
import torch
import torch.nn.functional as F
from torch import nn

@torch.no_grad()
def generate(model, prompt, n_tokens, max_seq_len, temperature=0.0):
    ids = prompt.clone()
    for _ in range(n_tokens):
        logits = model(ids[:, ids.shape[1] - max_seq_len:])[:, -1]
        if temperature == 0:
            new = logits.argmax(-1, keepdim=True)
        else:
            new = torch.multinomial((logits / temperature).softmax(-1), 1)
        ids = torch.cat([ids, new], 1)
    return ids
