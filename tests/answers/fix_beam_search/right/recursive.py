# One step calls the next.
def beam_search(model, prompt, n_tokens, width, end_id):
    if n_tokens == 0:
        return [(prompt[:], 0.0)]
    candidates = []
    for ids, score in beam_search(model, prompt, n_tokens - 1, width, end_id):
        if end_id in ids[len(prompt) :]:
            candidates += [(ids, score)]
        else:
            candidates += [(ids + [t], score + p) for t, p in enumerate(model(ids))]
    return sorted(candidates, key=lambda pair: -pair[1])[:width]
