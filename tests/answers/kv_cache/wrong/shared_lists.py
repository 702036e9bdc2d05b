# The lists belong to the class, so all caches share them.
# mistakes: shared_by_all
# mark: 6.5 to 8
import torch


class KVCache:
    ks, vs = [], []

    def __len__(self):
        return sum(k.shape[-2] for k in self.ks)

    def append(self, k, v):
        self.ks.append(k.detach())
        self.vs.append(v.detach())
        return torch.cat(self.ks, -2), torch.cat(self.vs, -2)
