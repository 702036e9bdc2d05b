"""A marker's comment as HTML. It is Markdown, in which raw HTML stays text."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markupsafe import Markup

_FORMULA = re.compile(r"\$\$.+?\$\$|\$(?=\S)[^$\n]+(?<=\S)\$(?!\d)", re.DOTALL)


def _formula(state: StateInline, silent: bool) -> bool:
    """A page runs no script, so TeX is shown as written, and not taken for emphasis."""
    if not (found := _FORMULA.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("code_inline", "code", 0).content = found[0]
    state.pos = found.end()
    return True


_MARKDOWN = MarkdownIt("js-default", {"breaks": True}).disable("image")  # a page fetches nothing
_MARKDOWN.inline.ruler.before("escape", "formula", _formula)


def markdown(text: str) -> Markup:
    return Markup(_MARKDOWN.render(text))
