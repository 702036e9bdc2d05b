# A sigmoid gate, and biases.
# mistakes: sigmoid_gate has_bias
# mark: 5 to 6.5
import torch
from torch import nn


class SwiGLU(nn.Module):
    def __init__(self, embed_dim, hidden_dim):
        super().__init__()
        self.gate = nn.Linear(embed_dim, hidden_dim)
        self.up = nn.Linear(embed_dim, hidden_dim)
        self.down = nn.Linear(hidden_dim, embed_dim)

    def forward(self, x):
        return self.down(torch.sigmoid(self.gate(x)) * self.up(x))
