# Fills a buffer that doubles, a position at a time, and returns views of it.
class KVCache:
    def __init__(self):
        self.room, self.used = None, 0

    def __len__(self):
        return self.used

    def append(self, k, v):
        batch, heads, seq, size = k.shape
        end = self.used + seq
        if self.room is None or end > self.room.size(3):
            larger = k.new_zeros(2, batch, heads, 2 * end, size)
            if self.room is not None:
                larger[:, :, :, : self.used] = self.room[:, :, :, : self.used]
            self.room = larger
        for step in range(seq):
            self.room[0, :, :, self.used + step] = k[:, :, step]
            self.room[1, :, :, self.used + step] = v[:, :, step]
        self.used = end
        return self.room[0, :, :, :end], self.room[1, :, :, :end]
