# Keeps the pieces, detached, and joins them on each call.
import torch


class KVCache:
    def __init__(self):
        self.ks, self.vs = [], []

    def __len__(self):
        return sum(k.shape[-2] for k in self.ks)

    def append(self, k, v):
        self.ks.append(k.detach())
        self.vs.append(v.detach())
        return torch.cat(self.ks, -2), torch.cat(self.vs, -2)
