"""Takes a model that was exported at one size to another: `driver.Resizer` is the way in.

    structure -> questions -> selection (fit, answers, data) -> sizes -> Patch

A batch of 1 is changed by `batching`, whose rules are exact. For any other dim, `survey` lists the sites that hold its
old size, each with what it may have meant. Only `selection` and `checking` rule options out.
"""
