# len is that of the list of pieces.
# mistakes: len_counts_calls
# mark: 7 to 8
import torch


class KVCache:
    def __init__(self):
        self.ks, self.vs = [], []

    def __len__(self):
        return len(self.ks)

    def append(self, k, v):
        self.ks.append(k.detach())
        self.vs.append(v.detach())
        return torch.cat(self.ks, -2), torch.cat(self.vs, -2)
