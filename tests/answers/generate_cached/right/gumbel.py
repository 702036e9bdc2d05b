# A helper for each step, a while loop, and Gumbel noise in place of a sampler.
import torch

from exercises.inference.filter_logits import filter_logits


def generate_cached(
    model, prompt, caches, n_tokens, end_token=None, temperature=0.0, top_k=None, top_p=None
):
    @torch.inference_mode()
    def after(ids):
        logits = model(ids, caches)[0][-1]
        if temperature:
            noise = -torch.empty_like(logits).exponential_().log()
            logits = filter_logits(logits / temperature, top_k, top_p) + noise
        return int(logits.argmax())

    made = []
    while len(made) < n_tokens and end_token not in made:
        made.append(after(prompt.new_tensor([made[-1:]]) if made else prompt))
        yield made[-1]
