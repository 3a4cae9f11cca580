"""A solution or a conflict as HTML: one page that stands alone, or a fragment for a notebook."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cache
from html import escape
from importlib.util import find_spec
from typing import TYPE_CHECKING

from tosashape.findings import Findings
from tosashape.ir.errors import UsageError, shorten
from tosashape.saving import save_text
from tosashape.solver.problem import Problem
from tosashape.summary import free_symbols_text, rules_text, signature_rows

if TYPE_CHECKING:
    from jinja2 import Environment

    from tosashape.solver.explanation.explain import Conflict


@cache
def _templates() -> Environment:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    from tosashape.analyses.cost.figures import with_unit

    templates = Environment(
        loader=PackageLoader(__name__), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    templates.filters["short"] = lambda item, length=400: shorten(str(item), length)
    templates.filters["with_unit"] = with_unit
    templates.globals.update(signature_rows=signature_rows, rules_text=rules_text, free_symbols_text=free_symbols_text)
    return templates


def report(answer: Findings | list[Conflict], problems: Sequence[Problem], path: str | os.PathLike[str] | None) -> str:
    """The page, which is also written to `path` if there is one."""
    if not (find_spec("jinja2") and find_spec("pygraphviz")):
        raise UsageError("a report needs two more packages: pip install 'tosashape[report]'")
    from tosashape.report.content import page

    text = _templates().get_template("page.html").render(page=page(answer, problems))
    if path is not None:
        save_text(text, path, problems[0].module)
    return text


def notebook_html(answer: object, solutions: Sequence[Findings] = (), conflicts: Sequence[Conflict] = ()) -> str:
    if not find_spec("jinja2"):
        return f"<pre>{escape(str(answer))}</pre>"
    return _templates().get_template("notebook.html").render(solutions=solutions, conflicts=conflicts)
