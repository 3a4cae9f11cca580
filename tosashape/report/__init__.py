"""A solution or a conflict as HTML: one page that stands alone, or a fragment for a notebook."""

from __future__ import annotations

import os
from functools import cache
from html import escape
from importlib.util import find_spec
from typing import TYPE_CHECKING

from tosashape.conflict import ShapeConflict
from tosashape.ir.errors import UsageError, shorten
from tosashape.saving import save_text
from tosashape.solution import Solution
from tosashape.summary import signature_rows

if TYPE_CHECKING:
    from jinja2 import Environment


@cache
def _templates() -> Environment:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    templates = Environment(
        loader=PackageLoader(__name__), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    templates.filters["short"] = lambda item, length=400: shorten(str(item), length)
    templates.globals["signature_rows"] = signature_rows
    return templates


def report(answer: Solution | ShapeConflict, path: str | os.PathLike[str] | None = None) -> str:
    """The page, which is also written to `path` if there is one."""
    if not (find_spec("jinja2") and find_spec("pygraphviz")):
        raise UsageError("a report needs two more packages: pip install 'tosashape[report]'")
    from tosashape.report.content import conflict_page, solution_page

    page = conflict_page(answer) if isinstance(answer, ShapeConflict) else solution_page(answer)
    text = _templates().get_template("page.html").render(page=page)
    if path is not None:
        save_text(text, path, answer.problems[0].module if isinstance(answer, ShapeConflict) else answer.model.module)
    return text


def notebook_html(answer: Solution | ShapeConflict) -> str:
    if not find_spec("jinja2"):
        return f"<pre>{escape(str(answer))}</pre>"
    template = _templates().get_template("notebook.html")
    if isinstance(answer, ShapeConflict):
        return template.render(solutions=[], conflicts=answer.conflicts)
    return template.render(solutions=answer.functions, conflicts=[])
