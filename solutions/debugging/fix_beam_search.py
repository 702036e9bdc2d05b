from collections.abc import Callable


def beam_search(
    model: Callable[[list[int]], list[float]],
    prompt: list[int],
    n_tokens: int,
    width: int,
    end_id: int,
) -> list[tuple[list[int], float]]:
    """Search for the likeliest ways to continue `prompt`, keeping `width` of them at each step.

    The code below runs, and has three bugs. Mend them.

        model(ids)  for each token of the vocabulary, the log-probability that it follows `ids`
        prompt      one id or more, which may be any of the vocabulary's; it is not modified
        returns     the beam after `n_tokens` steps, best first: pairs (ids, score)

    - A sequence's ids are the prompt and then its new tokens. Its score is the sum of the new
      tokens' log-probabilities. No two scores are equal.
    - A sequence is finished once it has `end_id` as a new token. It then stays as it is.
    - The beam starts as the prompt alone. At each step the candidates are the beam's finished
      sequences, and each of its others continued by each token. The best `width` candidates, or
      all if there are fewer, are the next beam.

    >>> table = [[-3.0, -1.0, -0.5], [-0.25, -2.0, -4.0], [-1.5, -1.0, -2.0]]
    >>> beam_search(lambda ids: table[ids[-1]], [2], n_tokens=2, width=2, end_id=0)
    [([2, 1, 0], -1.25), ([2, 0], -1.5)]
    """
    ### BEGIN SOLUTION
    beam = [(list(prompt), 0.0)]
    for step in range(n_tokens):
        growing = [(ids, score) for ids, score in beam if step == 0 or ids[-1] != end_id]
        if not growing:
            break
        candidates = [each for each in beam if each not in growing]
        for ids, score in growing:
            for token, log_prob in enumerate(model(ids)):
                candidates.append(([*ids, token], score + log_prob))
        candidates.sort(key=lambda candidate: candidate[1], reverse=True)
        beam = candidates[:width]
    return beam
    ### STARTER
    # beam = [(list(prompt), 0.0)]
    # for _step in range(n_tokens):
    #     growing = [(ids, score) for ids, score in beam if ids[-1] != end_id]
    #     if not growing:
    #         break
    #     candidates = []
    #     for ids, score in growing:
    #         for token, log_prob in enumerate(model(ids)):
    #             score += log_prob
    #             candidates.append(([*ids, token], score))
    #     candidates.sort(key=lambda candidate: candidate[1], reverse=True)
    #     beam = candidates[:width]
    # return beam
    ### END SOLUTION
