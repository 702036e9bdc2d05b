from collections.abc import Iterator

import torch
import torch.nn.functional as F
from torch import nn

from exercises.inference.filter_logits import filter_logits
from exercises.llama.kv_cache import KVCache


def generate_cached(
    model: nn.Module,
    prompt: torch.Tensor,
    caches: list[KVCache],
    n_tokens: int,
    end_token: int | None = None,
    temperature: float = 0.0,
    top_k: int | None = None,
    top_p: float | None = None,
) -> Iterator[int]:
    """Continue one sequence, and yield each new token, as an `int`, as soon as it is chosen.

        model     is called as a `Llama` is: `model(ids, caches)` takes the ids (1, length) that
                  are new to the caches, appends to those, and gives logits (1, length, vocab)
        prompt    int64 (1, seq): the tokens that follow whatever the caches hold
        caches    the caller's, one for each block; empty, or holding a conversation so far
        n_tokens  the most tokens to yield; it may be 0

    - The model runs once for each token that the caller asks for, and no sooner: first on the
      whole prompt, and from then on on the latest token alone. So the last token to be yielded is
      not in the caches, and a caller who carries on begins the next prompt with it.
    - Each token comes from the logits at the last position. At temperature 0 it is the token with
      the largest logit. Otherwise the logits are divided by the temperature, then filtered as
      `filter_logits` does it, and the token is drawn from their softmax; any sampler will do.
    - If `end_token` is chosen, it is yielded too, and is the last. One in the prompt stops nothing.
    - The model runs with gradients off, but the caller's own code between two tokens runs as the
      caller set it. Leave train or eval mode as it is.

    The model is given int64 ids on the device of `prompt`, which may be non-contiguous and is not
    modified. Your `filter_logits` is imported above; using it is optional.

    >>> def counter(ids, caches):  # 1 follows 0, 2 follows 1, and so on
    ...     print("shown", ids.tolist())
    ...     return F.one_hot(ids + 1, 10).float()
    >>> for token in generate_cached(counter, torch.tensor([[0, 1]]), [], 5, end_token=3):
    ...     print(token)
    shown [[0, 1]]
    2
    shown [[2]]
    3
    """
    raise NotImplementedError
