"""What an answer runs into if it takes a word for text, or a byte for a piece."""

BYTE_ERRORS = {
    "UnicodeDecodeError": "Bytes are decoded as text, and these are not text. A word may hold any "
    "bytes, and a piece may be part of a character.",
    "can't concat int to bytes|for \\+: 'int' and 'bytes'|expected a bytes-like object, int": "An "
    "int is used as a piece. Indexing or looping over a `bytes` gives ints, not pieces.",
}
