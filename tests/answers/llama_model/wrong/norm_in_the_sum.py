# The norm replaces the running sum.
# mistakes: residual_from_norm
# mark: 7 to 8
from torch import nn

from exercises.llama.grouped_attention import GroupedAttention
from exercises.llama.swiglu import SwiGLU


class LlamaBlock(nn.Module):
    def __init__(self, embed_dim, n_heads, n_kv_heads, hidden_dim, rope_base=10000.0):
        super().__init__()
        self.attention = GroupedAttention(embed_dim, n_heads, n_kv_heads, rope_base=rope_base)
        self.mlp = SwiGLU(embed_dim, hidden_dim)
        self.attention_norm = nn.RMSNorm(embed_dim, eps=1e-5)
        self.mlp_norm = nn.RMSNorm(embed_dim, eps=1e-5)

    def forward(self, x, cache=None):
        x = self.attention_norm(x)
        x = self.mlp_norm(x + self.attention(x, cache))
        return x + self.mlp(x)


class Llama(nn.Module):
    def __init__(
        self, vocab_size, embed_dim, n_heads, n_kv_heads, hidden_dim, n_layers, rope_base=10000.0
    ):
        super().__init__()
        self.token_embedding = nn.Embedding(vocab_size, embed_dim)
        self.blocks = nn.ModuleList()
        for _ in range(n_layers):
            self.blocks.append(LlamaBlock(embed_dim, n_heads, n_kv_heads, hidden_dim, rope_base))
        self.final_norm = nn.RMSNorm(embed_dim, eps=1e-5)
        self.lm_head = nn.Linear(embed_dim, vocab_size, bias=False)
        self.lm_head.weight = self.token_embedding.weight

    def forward(self, token_ids, caches=None):
        x = self.token_embedding(token_ids)
        for block, cache in zip(self.blocks, caches or [None] * len(self.blocks)):
            x = block(x, cache)
        return self.lm_head(self.final_norm(x))
