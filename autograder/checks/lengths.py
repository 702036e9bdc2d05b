"""A sequence that is longer than any limit which an answer is likely to have built in."""

LONG = 1030  # GPT-2 takes 1,024 tokens
FIXED_LENGTH = {
    rf"^(?=.*\b{LONG}\b).*\b(64|128|256|512|1000|1024)\b": "A length is fixed in your code, such "
    "as that of a stored mask, and this sequence is longer."
}
