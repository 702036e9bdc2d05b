# Has room for 2,048 positions.
# says: long sequence
# mark: 8.5 to 9.5
class KVCache:
    def __init__(self):
        self.room, self.used = None, 0

    def __len__(self):
        return self.used

    def append(self, k, v):
        batch, heads, seq, size = k.shape
        end = self.used + seq
        if self.room is None:
            self.room = k.new_zeros(2, batch, heads, 2048, size)
        for step in range(seq):
            self.room[0, :, :, self.used + step] = k[:, :, step]
            self.room[1, :, :, self.used + step] = v[:, :, step]
        self.used = end
        return self.room[0, :, :, :end], self.room[1, :, :, :end]
