"""One self-contained HTML page: no scripts, nothing fetched, and all text escaped.

A page's template extends `base.html`, fills the block `content`, and may add to `style`.
`parts.html` has macros for a figure and for a table.
"""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined


def render_page(template: str, title: str, **context: Any) -> str:
    """Fill a template of the `templates` folder."""
    return _environment().get_template(template).render(title=title, **context)


def _inline_image(figure: Any) -> str:
    # Pages with no plot do not pay for importing Matplotlib.
    from evorules.report.figures import inline_image

    return inline_image(figure)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("evorules.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["inline_image"] = _inline_image
    return environment
