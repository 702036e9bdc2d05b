"""The text of the pages, and of the zips' README and scripts."""

import jinja2
from markupsafe import Markup

from autograder import terminal
from autograder.instructor.templates.comments import markdown

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("autograder.instructor"),
    autoescape=jinja2.select_autoescape(["html.j2"]),
    trim_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters["points"] = terminal.points
_TEMPLATES.filters["markdown"] = markdown
_TEMPLATES.filters["breakable"] = lambda id: Markup("_<wbr>").join(id.split("_"))


def render(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(**values)
