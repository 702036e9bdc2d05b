"""Takes every mistake out of the grader that goes into an exam's zip. What passes is unchanged."""

import ast
import hashlib

from autograder.book import Book, generated

# In the place of the module that names and prices the slips.
_NO_SLIPS = {
    "autograder/marking/mends.py": b'''"""An exam mends nothing."""

RETURNS_NONE, DIFFERS_IN_EVAL, Slip, SLIPS = "None", "eval", tuple, []
'''
}
_SHORTEST_QUOTE = 30  # characters; a shorter part of a sentence may be a check's input


def without_mistakes(files: dict[str, bytes], book: Book) -> dict[str, bytes]:
    prices = (price for each in book.values() for price in generated.stored_prices(each).values())
    sentences = {says for says, _ in prices}
    kept = {name: data for name, data in files.items() if not name.endswith(".mistakes")}
    for name, data in kept.items():
        if name.startswith("autograder/checks/") and name.endswith(".py"):
            kept[name] = _without(sentences, data)
    return kept | _NO_SLIPS


def _without(sentences: set[str], module: bytes) -> bytes:
    """A check may give a mistake's sentence as its cause. Distinct texts stay distinct."""
    for node in ast.walk(tree := ast.parse(module)):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            text = " ".join(node.value.split())
            is_long = len(text) >= _SHORTEST_QUOTE
            if any(each in text or (is_long and text in each) for each in sentences):
                node.value = f"Withheld ({hashlib.sha256(text.encode()).hexdigest()[:8]})."
    return ast.unparse(tree).encode()
