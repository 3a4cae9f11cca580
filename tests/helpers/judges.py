"""Judges of printed dims and conditions that share no code with the product: Python itself, and Z3."""

import ast
import operator
import os
from functools import reduce

import z3
from hypothesis import HealthCheck, settings

# TOSASHAPE_EXAMPLES=5000 runs each property on that many new examples.
_LONG_RUN = int(os.environ.get("TOSASHAPE_EXAMPLES", "0"))


def examples(count):
    return settings(
        max_examples=_LONG_RUN or count,
        derandomize=not _LONG_RUN,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


def _floor(a, b):
    """Python rounds down; Z3 keeps the remainder positive. A division by 0 may give anything."""
    return z3.If(b >= 0, a / b, -a / -b)


_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: _floor,
    ast.Mod: lambda a, b: z3.If(b >= 0, a % b, -(-a % -b)),
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.LtE: operator.le,
    ast.GtE: operator.ge,
    ast.Lt: operator.lt,
    ast.Gt: operator.gt,
    ast.In: lambda item, options: z3.Or([item == option for option in options]),
}


def _term(node):
    match node:
        case ast.Constant(value):
            return z3.BoolVal(value) if isinstance(value, bool) else z3.IntVal(value)
        case ast.Name(name):
            return z3.Int(name)
        case ast.Tuple(items):
            return list(map(_term, items))
        case ast.UnaryOp(op, operand):
            return z3.Not(_term(operand)) if isinstance(op, ast.Not) else -_term(operand)
        case ast.BinOp(base, ast.Pow(), ast.Constant(exponent)):
            return z3.Product([_term(base)] * exponent)
        case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
            return _OPERATORS[type(op)](_term(left), _term(right))
        case ast.BoolOp(op, parts):
            return (z3.And if isinstance(op, ast.And) else z3.Or)(list(map(_term, parts)))
        case ast.Call(ast.Name("min" | "max" as name), args):
            return reduce(lambda a, b: z3.If(a < b if name == "min" else a > b, a, b), map(_term, args))
    raise ValueError(ast.dump(node))


def find(*conditions):
    """Values that satisfy these Python conditions, False if there are none, or None if Z3 cannot tell."""
    solver = z3.SimpleSolver()
    # Below what the product first spends, so that the judge proves nothing that the product had to give up on.
    solver.set(rlimit=300_000, timeout=5000)
    solver.add([_term(ast.parse(str(each), mode="eval").body) for each in conditions])
    if (verdict := solver.check()) != z3.sat:
        return False if verdict == z3.unsat else None
    return {name: solver.model().eval(z3.Int(name), True).as_long() for name in names_in(*conditions)}


def names_in(*expressions):
    nodes = [node for each in expressions for node in ast.walk(ast.parse(str(each)))]
    return sorted({node.id for node in nodes if isinstance(node, ast.Name)} - {"min", "max"})
