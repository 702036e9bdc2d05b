# Every block gets the first cache, and none gets the base.
# mistakes: one_cache_for_all base_not_passed_to_blocks
# mark: 5.5 to 7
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
        h = x + self.attention(self.attention_norm(x), cache=cache)
        return h + self.mlp(self.mlp_norm(h))


class Llama(nn.Module):
    def __init__(
        self, vocab_size, embed_dim, n_heads, n_kv_heads, hidden_dim, n_layers, rope_base=10000.0
    ):
        super().__init__()
        self.token_embedding = nn.Embedding(vocab_size, embed_dim)
        self.blocks = nn.ModuleList()
        for _ in range(n_layers):
            self.blocks.append(LlamaBlock(embed_dim, n_heads, n_kv_heads, hidden_dim))
        self.final_norm = nn.RMSNorm(embed_dim, eps=1e-5)
        self.lm_head = nn.Linear(embed_dim, vocab_size, bias=False)
        self.lm_head.weight = self.token_embedding.weight

    def forward(self, token_ids, caches=None):
        x = self.token_embedding(token_ids)
        for block in self.blocks:
            x = block(x, caches[0] if caches else None)
        return self.lm_head(self.final_norm(x))
