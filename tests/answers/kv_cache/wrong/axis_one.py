# Takes axis 1 for the positions.
# mistakes: joined_on_heads
# mark: 5 to 7.5
import torch


class KVCache:
    def __init__(self):
        self.ks, self.vs = [], []

    def __len__(self):
        return sum(k.shape[1] for k in self.ks)

    def append(self, k, v):
        self.ks.append(k.detach())
        self.vs.append(v.detach())
        return torch.cat(self.ks, 1), torch.cat(self.vs, 1)
