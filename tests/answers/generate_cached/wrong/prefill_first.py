# Runs the model at the end of each round, and keeps the end token to itself.
# mistakes: end_not_yielded runs_once_more
# mark: 5.5 to 7.5
import torch

from exercises.inference.filter_logits import filter_logits


@torch.no_grad()
def generate_cached(
    model, prompt, caches, n_tokens, end_token=None, temperature=0.0, top_k=None, top_p=None
):
    logits = model(prompt, caches)[:, -1]
    for _ in range(n_tokens):
        if temperature > 0:
            logits = filter_logits(logits / temperature, top_k=top_k, top_p=top_p)
            ids = torch.distributions.Categorical(logits=logits).sample()[:, None]
        else:
            ids = logits.argmax(-1, keepdim=True)
        if ids.item() == end_token:
            break
        yield ids.item()
        logits = model(ids, caches)[:, -1]
