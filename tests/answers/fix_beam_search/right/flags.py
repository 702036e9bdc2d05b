# Marks each sequence as finished when it is made, and picks with a heap.
import heapq


def beam_search(model, prompt, n_tokens, width, end_id):
    beam = [(0.0, [], False)]
    for _ in range(n_tokens):
        candidates = []
        for score, new, done in beam:
            if done:
                candidates.append((score, new, True))
                continue
            for token, log_prob in enumerate(model(prompt + new)):
                candidates.append((score + log_prob, new + [token], token == end_id))
        beam = heapq.nlargest(width, candidates)
    return [(prompt + new, score) for score, new, _ in beam]
