# Passes the example, and still takes the prompt's last token for an end.
# mistakes: bug_3
# mark: 7 to 8
from collections.abc import Callable


def beam_search(
    model: Callable[[list[int]], list[float]],
    prompt: list[int],
    n_tokens: int,
    width: int,
    end_id: int,
) -> list[tuple[list[int], float]]:
    beam = [(list(prompt), 0.0)]
    for _ in range(n_tokens):
        growing = [(ids, score) for ids, score in beam if ids[-1] != end_id]
        if not growing:
            break
        candidates = [each for each in beam if each[0][-1] == end_id]
        for ids, score in growing:
            for token, log_prob in enumerate(model(ids)):
                candidates.append(([*ids, token], score + log_prob))
        candidates.sort(key=lambda candidate: candidate[1], reverse=True)
        beam = candidates[:width]
    return beam
