# Yields inside no_grad, and filters before the temperature.
# mistakes: no_grad_leaks filters_first
# mark: 6 to 7.5
import torch

from exercises.inference.filter_logits import filter_logits


def generate_cached(
    model, prompt, caches, n_tokens, end_token=None, temperature=0.0, top_k=None, top_p=None
):
    ids = prompt
    with torch.no_grad():
        for _ in range(n_tokens):
            logits = model(ids, caches=caches)[:, -1, :]
            if temperature > 0:
                logits = filter_logits(logits, top_k, top_p) / temperature
                ids = torch.distributions.Categorical(logits=logits).sample()[:, None]
            else:
                ids = logits.argmax(-1, keepdim=True)
            yield ids.item()
            if ids.item() == end_token:
                break
