# Keeps the loop of `generate`.
# mistakes: whole_sequence_again
# mark: 6 to 7.5
import torch

from exercises.inference.filter_logits import filter_logits


@torch.no_grad()
def generate_cached(
    model, prompt, caches, n_tokens, end_token=None, temperature=0.0, top_k=None, top_p=None
):
    for _ in range(n_tokens):
        logits = model(prompt, caches=caches)[:, -1, :]
        if temperature > 0:
            logits = filter_logits(logits / temperature, top_k=top_k, top_p=top_p)
            ids = torch.distributions.Categorical(logits=logits).sample()[:, None]
        else:
            ids = logits.argmax(-1, keepdim=True)
        yield ids.item()
        if ids.item() == end_token:
            break
        prompt = torch.cat([prompt, ids], dim=1)
