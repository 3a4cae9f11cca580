"""Symbolic dims: a plain int, or an interned polynomial over symbols and a few non-polynomial atoms.

Everything here is an identity of integer arithmetic, whatever the symbols stand for. Simplifications that need
to know their ranges belong to the solver.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import groupby
from math import gcd
from operator import gt, lt
from threading import RLock
from typing import Any, ClassVar, Self, TypeAlias, cast
from weakref import ReferenceType, WeakValueDictionary, ref

from tosashape.ir.errors import TooComplex
from tosashape.ir.limits import (
    MAX_COEFFICIENT,
    MAX_DEGREE,
    MAX_EXPRESSION_DEPTH,
    MAX_EXPRESSION_LENGTH,
    MAX_PRODUCT_TERMS,
)

Dim: TypeAlias = "int | Poly"
Monomial: TypeAlias = "tuple[Atom, ...]"
Terms: TypeAlias = "tuple[tuple[Monomial, int], ...]"

# Weak, so that a finished solve leaves nothing behind; locked, so that threads agree on one object per expression.
_POLYS: WeakValueDictionary[tuple[Terms, int], Poly] = WeakValueDictionary()
_ATOMS: WeakValueDictionary[tuple[type, object], Any] = WeakValueDictionary()
_INTERNING = RLock()

# A sum or broadcast of more members shares part of them, or a chain over many inputs would grow quadratically.
_BUNDLE = 16
MAX_EXPONENT = 64
# Shared parts are written out each time that they occur, so text can double with each level of nesting.
_MOST_OPERATIONS = 5000
_MOST_INNER_FACTORS = 32  # or the digits of a value could multiply with each level of nesting

# How tightly a piece of text binds.
_SUM, _DIVISION, _PRODUCT, _POWER, _PRIMARY = range(5)
_Text = tuple[str, int]


class Atom:
    """A factor that polynomial arithmetic cannot look into. Equal atoms are the same object."""

    __slots__ = ("__weakref__", "_dim", "args", "degree", "depth", "operations", "order")
    args: tuple[Dim, ...]
    degree: int  # the most symbols that it multiplies, at any depth
    depth: int
    operations: int  # how many divisions, minima and the like its text holds
    order: tuple[Any, ...]
    kind: ClassVar[int]

    def __init__(self) -> None:
        # Weak, because the table of dims holds their atoms.
        self._dim: ReferenceType[Poly] | None = None

    @classmethod
    def of(cls, *args: Dim) -> Self:
        found: Self | None = _ATOMS.get((cls, args))
        if found is None:
            found = cls()
            found.args = args
            found._measure()
            found.order = (found.depth, cls.kind, tuple(map(sort_key, args)))
            with _INTERNING:
                found = cast(Self, _ATOMS.setdefault((cls, args), found))
        return found

    def _measure(self) -> None:
        """Raises `TooComplex` for an atom that would be too costly to print or to evaluate."""
        limit_numbers([arg for arg in self.args if isinstance(arg, int)])
        monomials = [monomial for arg in self.args if isinstance(arg, Poly) for monomial, _ in arg.terms]
        self.depth = 1 + max([monomial[-1].depth for monomial in monomials], default=0)
        degrees = [m[0].degree if len(m) == 1 else sum([atom.degree for atom in m]) for m in monomials]
        self.degree = max(degrees, default=1)
        inside = [atom.operations for monomial in monomials for atom in monomial]
        # These two kinds are flattened before they are written, which drops what repeats.
        self.operations = max(inside, default=0) if isinstance(self, Broadcast | Subtotal) else 1 + sum(inside)
        if self.depth > MAX_EXPRESSION_DEPTH:
            raise TooComplex(f"an expression is nested more than {MAX_EXPRESSION_DEPTH} deep")
        if self.degree > _MOST_INNER_FACTORS:
            raise TooComplex(f"a division, minimum or maximum holds a product of more than {_MOST_INNER_FACTORS} dims")
        if self.operations > _MOST_OPERATIONS:
            raise TooComplex(f"an expression holds more than {_MOST_OPERATIONS} divisions, minima and maxima")

    def __reduce__(self) -> tuple[Any, ...]:
        return self.of, self.args

    @property
    def dim(self) -> Poly:
        found = self._dim() if self._dim else None
        if found is None:
            self._dim = ref(found := _intern((((self,), 1),), 0))
        return found

    def rebuild(self, args: Sequence[Dim]) -> Dim:
        """The same operation on other arguments, simplified."""
        raise NotImplementedError


class Symbol(Atom):
    __slots__ = ("name",)
    name: str

    @classmethod
    def named(cls, name: str) -> Symbol:
        with _INTERNING:
            found: Symbol | None = _ATOMS.get((cls, name))
            if found is None:
                found = _ATOMS[cls, name] = cls()
                found.name, found.args, found.depth, found.order = name, (), 0, (0, len(name), name)
                found.degree, found.operations = 1, 0
        return found

    def __reduce__(self) -> tuple[Any, ...]:
        return self.named, (self.name,)

    def __repr__(self) -> str:
        return self.name

    def rebuild(self, args: Sequence[Dim]) -> Dim:
        return self.dim


class Floor(Atom):
    __slots__ = ()
    kind = 1

    def rebuild(self, args: Sequence[Dim]) -> Dim:
        return floordiv(args[0], args[1])


class Max(Atom):
    __slots__ = ()
    kind = 2

    def rebuild(self, args: Sequence[Dim]) -> Dim:
        return maximum(*args)


class Min(Atom):
    __slots__ = ()
    kind = 3

    def rebuild(self, args: Sequence[Dim]) -> Dim:
        return minimum(*args)


class Broadcast(Atom):
    """The maximum of dims that are also required to be 1 or that maximum."""

    __slots__ = ()
    kind = 4

    def rebuild(self, args: Sequence[Dim]) -> Dim:
        return broadcast(args)


class Exp2(Atom):
    __slots__ = ()
    kind = 5

    def rebuild(self, args: Sequence[Dim]) -> Dim:
        return exp2(args[0])


class Log2(Atom):
    __slots__ = ()
    kind = 6

    def rebuild(self, args: Sequence[Dim]) -> Dim:
        return log2_floor(args[0])


class Subtotal(Atom):
    """A part of a long sum, which the sums that extend it share."""

    __slots__ = ("monomials",)
    monomials: frozenset[Monomial]  # those of the part written out
    kind = 7

    def _measure(self) -> None:
        super()._measure()
        self.monomials = frozenset().union(*monomials_by_term(self.args[0]))

    def rebuild(self, args: Sequence[Dim]) -> Dim:
        return args[0] if isinstance(args[0], int) else Subtotal.of(args[0]).dim


class Poly:
    """A dim that is not a number. `==` asks whether two dims are the same expression, not whether they can be equal."""

    __slots__ = ("__weakref__", "atom", "constant", "order", "terms")

    def __init__(self, terms: Terms, constant: int) -> None:
        self.terms, self.constant = terms, constant
        monomial, coefficient = terms[0]
        # The atom that this dim consists of, if it is no more than that.
        self.atom = monomial[0] if len(terms) == len(monomial) == coefficient == 1 and not constant else None
        self.order: tuple[Any, ...] | None = None

    def __add__(self, other: Dim) -> Dim:
        if isinstance(other, int):
            return _intern(self.terms, self.constant + other) if other else self
        return total((self, other)) if isinstance(other, Poly) else NotImplemented

    __radd__ = __add__

    def __neg__(self) -> Dim:
        return self * -1

    def __sub__(self, other: Dim) -> Dim:
        if isinstance(other, Poly):
            if other.terms == self.terms:
                return self.constant - other.constant
            sums = dict(self.terms)
            for monomial, coefficient in other.terms:
                sums[monomial] = sums.get(monomial, 0) - coefficient
            return polynomial(sums.items(), self.constant - other.constant)
        return self + -other

    def __rsub__(self, other: int) -> Dim:
        return -self + other

    def __mul__(self, other: Dim) -> Dim:
        if isinstance(other, int):
            if other in (0, 1):
                return self if other else 0
            return _intern(tuple([(m, c * other) for m, c in self.terms]), self.constant * other)
        if not isinstance(other, Poly):
            return NotImplemented
        if len(self.terms) * len(other.terms) > MAX_PRODUCT_TERMS:
            raise TooComplex(f"a product has more than {MAX_PRODUCT_TERMS} terms")
        if len(self.terms[0][0]) + len(other.terms[0][0]) > MAX_DEGREE:
            raise TooComplex(f"a product has more than {MAX_DEGREE} factors")
        sums: dict[Monomial, int] = {}
        for left, a in (*self.terms, ((), self.constant)):
            for right, b in (*other.terms, ((), other.constant)):
                if a and b:
                    monomial = tuple(sorted(left + right, key=_order))
                    sums[monomial] = sums.get(monomial, 0) + a * b
        constant = sums.pop((), 0)
        return polynomial(sums.items(), constant)

    __rmul__ = __mul__

    def __floordiv__(self, other: Dim) -> Dim:
        return floordiv(self, other)

    def __rfloordiv__(self, other: int) -> Dim:
        return floordiv(other, self)

    def __mod__(self, other: Dim) -> Dim:
        return mod(self, other)

    def __rmod__(self, other: int) -> Dim:
        return mod(other, self)

    def __reduce__(self) -> tuple[Any, ...]:
        return _intern, (self.terms, self.constant)

    def __repr__(self) -> str:
        """The one printed form: a Python expression that parses back to this dim."""
        return _format(self)[0]


def _intern(terms: Terms, constant: int) -> Poly:
    key = (terms, constant)
    found = _POLYS.get(key)
    if found is None:
        limit_numbers([constant, *[coefficient for _, coefficient in terms]])
        with _INTERNING:
            found = _POLYS.setdefault(key, Poly(terms, constant))
    return found


def limit_numbers(numbers: list[int]) -> None:
    if numbers and max(map(abs, numbers)) > MAX_COEFFICIENT:
        raise TooComplex("an expression holds a number of more than 512 bits")


def _order(atom: Atom) -> tuple[Any, ...]:
    return atom.order


def _term_order(term: tuple[Monomial, int]) -> tuple[Any, ...]:
    """Highest degree first. Multiplying by a monomial keeps this order, which long division relies on."""
    monomial = term[0]
    return -len(monomial), monomial[0].order if len(monomial) == 1 else [atom.order for atom in monomial]


def sort_key(dim: Dim) -> tuple[Any, ...]:
    """An order of dims that is the same in every run: numbers first."""
    if isinstance(dim, int):
        return (), dim
    if dim.order is None:
        dim.order = tuple([(tuple([atom.order for atom in m]), c) for m, c in dim.terms]), dim.constant
    return dim.order


def symbol(name: str) -> Poly:
    return Symbol.named(name).dim


def atom_of(dim: Dim) -> Atom | None:
    return None if isinstance(dim, int) else dim.atom


def scaled_symbol(dim: Dim) -> Symbol | None:
    """The symbol that this dim is a positive multiple of, if it is no more than that."""
    if isinstance(dim, int) or dim.constant or len(dim.terms) > 1:
        return None
    (atom, *others), coefficient = dim.terms[0]
    return atom if isinstance(atom, Symbol) and coefficient > 0 and not others else None


def polynomial(terms: Iterable[tuple[Monomial, int]], constant: int = 0) -> Dim:
    """The sum of terms whose monomials differ."""
    kept = [term for term in terms if term[1]]
    if len(kept) > 1:
        kept.sort(key=_term_order)
    return _intern(tuple(kept), constant) if kept else constant


def total(dims: Iterable[Dim]) -> Dim:
    constant = 0
    sums: dict[Monomial, int] = {}
    for dim in dims:
        if isinstance(dim, int):
            constant += dim
        else:
            constant += dim.constant
            for monomial, coefficient in dim.terms:
                sums[monomial] = sums.get(monomial, 0) + coefficient
    return polynomial(sums.items(), constant) if sums else constant


def shared_total(dims: Iterable[Dim]) -> Dim:
    """A sum that later sums will extend, as along a chain of concatenations."""
    result = total(dims)
    if isinstance(result, int) or len(result.terms) <= 2 * _BUNDLE:
        return result
    terms = sorted(result.terms, key=lambda term: term[0][-1].depth)
    return Subtotal.of(polynomial(terms[:-_BUNDLE])).dim + polynomial(terms[-_BUNDLE:], result.constant)


def monomials_by_term(dim: Dim) -> list[Collection[Monomial]]:
    """For each term, those that it comes to once shared sums are written out."""
    monomials = [monomial for monomial, _ in dim.terms] if isinstance(dim, Poly) else []
    return [m[0].monomials if len(m) == 1 and isinstance(m[0], Subtotal) else (m,) for m in monomials]


def product(dims: Iterable[Dim]) -> Dim:
    result: Dim = 1
    for dim in dims:
        result = result * dim
    return result


def content(poly: Poly) -> int:
    """The greatest common divisor of the coefficients, the constant aside."""
    return gcd(*[coefficient for _, coefficient in poly.terms])


def numeric_factor(dim: Dim) -> int:
    """As `content`, with the constant."""
    return dim if isinstance(dim, int) else gcd(content(dim), dim.constant)


def as_fraction(dim: Poly) -> tuple[Dim, int] | None:
    """Write `rest + x // c` or `rest - x // c` as one floor division: its numerator and denominator."""
    for monomial, coefficient in reversed(dim.terms):
        atom = monomial[0]
        if coefficient in (1, -1) and len(monomial) == 1 and isinstance(atom, Floor):
            numerator, denominator = atom.args
            if isinstance(denominator, int):
                inner = numerator if coefficient == 1 else denominator - 1 - numerator
                return (dim - atom.dim * coefficient) * denominator + inner, denominator
    return None


def as_remainder(dim: Poly) -> tuple[Dim, Dim, int, int] | None:
    """Write the dim as `sign*(x % y) + rest`, for a number `rest`: x, y, the sign and the rest."""
    divisions = [(atom, c) for monomial, c in dim.terms if isinstance(atom := monomial[-1], Floor)]
    if not divisions:
        return None
    atom, coefficient = max(divisions, key=lambda division: division[0].order)
    candidates = [atom.args]
    # In `(x // 2) % 3`, the division by 3 has merged with the one inside it.
    inner = (dim - dim.constant - atom.dim * coefficient) * (1 if coefficient < 0 else -1)
    fraction = as_fraction(inner) if isinstance(inner, Poly) else None
    if fraction and isinstance(offset := atom.args[0] - fraction[0], int):
        candidates.append((inner + offset // fraction[1], abs(coefficient)))
    for numerator, denominator in candidates:
        for sign in (1, -1):
            if isinstance(rest := dim - mod(numerator, denominator) * sign, int):
                return numerator, denominator, sign, rest
    return None


def floordiv(numerator: Dim, denominator: Dim) -> Dim:
    """Python's `//`. Division by zero gives 0, so that a point which some condition rejects can still be evaluated."""
    if isinstance(denominator, Poly):
        exact = divide_exactly(numerator, denominator)
        return Floor.of(numerator, denominator).dim if exact is None else exact
    if denominator <= 1:
        return floordiv(-numerator, -denominator) if denominator < 0 else numerator * denominator
    if isinstance(numerator, int):
        return numerator // denominator
    carried, left = divmod(numerator.constant, denominator)
    if content(numerator) % denominator == 0:
        return _intern(tuple([(m, c // denominator) for m, c in numerator.terms]), carried)
    whole = polynomial([(m, c // denominator) for m, c in numerator.terms if c % denominator == 0], carried)
    rest = polynomial([(m, c) for m, c in numerator.terms if c % denominator], left)
    assert isinstance(rest, Poly)
    common = gcd(content(rest), denominator)
    if common > 1:
        return whole + floordiv(floordiv(rest, common), denominator // common)
    if fraction := as_fraction(rest):
        return whole + floordiv(fraction[0], fraction[1] * denominator)
    if rest.terms[0][1] < 0:
        return whole - floordiv(denominator - 1 - rest, denominator)
    return whole + Floor.of(rest, denominator).dim


def ceildiv(numerator: Dim, denominator: Dim) -> Dim:
    """Division rounding up, by a positive denominator."""
    return floordiv(numerator + denominator - 1, denominator)


def mod(numerator: Dim, denominator: Dim) -> Dim:
    return numerator - denominator * floordiv(numerator, denominator)


def divide_exactly(numerator: Dim, denominator: Poly) -> Dim | None:
    """The polynomial quotient, if long division leaves nothing."""
    leading, scale = denominator.terms[0]
    quotient: Dim = 0
    for _ in range(4 * _BUNDLE):
        if isinstance(numerator, int):
            return None if numerator else quotient
        monomial, coefficient = numerator.terms[0]
        left = list(monomial)
        for atom in leading:
            if atom not in left or coefficient % scale:
                return None
            left.remove(atom)
        step = polynomial([(tuple(left), coefficient // scale)]) if left else coefficient // scale
        quotient, numerator = quotient + step, numerator - denominator * step
    return None


def _members(kind: type[Atom], dims: Iterable[Dim]) -> Iterator[Dim]:
    for dim in dims:
        atom = atom_of(dim)
        if isinstance(atom, kind):
            yield from atom.args
        else:
            yield dim


def _extremum(kind: type[Atom], wins: Callable[[int, int], bool], dims: Iterable[Dim]) -> Dim:
    """Of dims that differ only in their constants, the one whose constant `wins` stays."""
    distinct = dict.fromkeys(_members(kind, dims))
    atoms = [dim.atom for dim in distinct if isinstance(dim, Poly) and dim.atom is not None]
    if len(atoms) == len(distinct) > 1:  # as over hundreds of inputs, where comparing whole dims would take long
        return kind.of(*[atom.dim for atom in sorted(atoms, key=_order)]).dim
    best: dict[Terms, tuple[int, Dim]] = {}
    for dim in distinct:
        terms, constant = ((), dim) if isinstance(dim, int) else (dim.terms, dim.constant)
        if terms not in best or wins(constant, best[terms][0]):
            best[terms] = constant, dim
    members = sorted([dim for _, dim in best.values()], key=sort_key)
    return members[0] if len(members) == 1 else kind.of(*members).dim


def maximum(*dims: Dim) -> Dim:
    return _extremum(Max, gt, dims)


def minimum(*dims: Dim) -> Dim:
    return _extremum(Min, lt, dims)


def broadcast(dims: Iterable[Dim]) -> Dim:
    """The dim that `dims` broadcast to. The caller requires that they can."""
    distinct = dict.fromkeys(dims)
    distinct.pop(1, None)
    if len(distinct) <= 1:
        return next(iter(distinct), 1)
    if numbers := [dim for dim in distinct if isinstance(dim, int)]:
        return max(numbers)
    members = sorted(set(_members(Broadcast, distinct)), key=sort_key)
    if len(members) > _BUNDLE:
        kept = _BUNDLE // 2
        members = sorted([Broadcast.of(*members[:-kept]).dim, *members[-kept:]], key=sort_key)
    return Broadcast.of(*members).dim


def broadcast_members(dims: Iterable[Dim]) -> list[Dim]:
    """Every dim that went into these, through any number of broadcasts."""
    seen: set[Dim] = set()
    work = list(dims)
    while work:
        dim = work.pop()
        if dim not in seen:
            seen.add(dim)
            if isinstance(atom := atom_of(dim), Broadcast):
                work.extend(atom.args)
    return sorted((dim for dim in seen if not isinstance(atom_of(dim), Broadcast)), key=sort_key)


def exp2(dim: Dim) -> Dim:
    """`2**dim`, for exponents from 0 to 64. Others count as the nearest of those, as no size comes near them."""
    return 1 << min(max(dim, 0), MAX_EXPONENT) if isinstance(dim, int) else Exp2.of(dim).dim


def log2_floor(dim: Dim) -> Dim:
    """0 for a dim below 1, and at most 64."""
    return min(max(dim, 1).bit_length() - 1, MAX_EXPONENT) if isinstance(dim, int) else Log2.of(dim).dim


def log2_ceil(dim: Dim) -> Dim:
    return log2_floor(2 * dim - 1)


def format_division(numerator: Dim, operator: str, denominator: Dim) -> str:
    return f"{_wrap(_format(numerator), _PRODUCT)} {operator} {_wrap(_format(denominator), _POWER)}"


def _wrap(text: _Text, needed: int) -> str:
    return text[0] if text[1] >= needed else f"({text[0]})"


def _format(dim: Dim) -> _Text:
    if isinstance(dim, int):
        return str(dim), _PRIMARY if dim >= 0 else _SUM
    if dim.atom is not None:
        return _atom(dim.atom)
    if lowered := _with_constant_inside(dim):
        return lowered, _DIVISION
    rest, terms = _split_remainders(dim)
    if isinstance(rest, Poly):
        terms[:0] = [(c, _powers(m)) for m, c in rest.terms]
    if constant := rest if isinstance(rest, int) else rest.constant:
        terms.append((constant, []))
    if len(terms) == 1 and terms[0][0] > 0:
        return _term(*terms[0])
    terms.sort(key=lambda term: term[0] < 0)
    text = "".join(f" {'-' if c < 0 else '+'} {_term(abs(c), factors)[0]}" for c, factors in terms[1:])
    if len(text) > 10 * MAX_EXPRESSION_LENGTH:
        raise TooComplex("an expression is too long to print")
    first = _term(abs(terms[0][0]), terms[0][1])
    return (f"-{_wrap(first, _PRODUCT)}" if terms[0][0] < 0 else first[0]) + text, _SUM


def _with_constant_inside(dim: Poly) -> str | None:
    """`(H - 1) // 2` is stored as `(H + 1) // 2 - 1`, and reads better as it was written."""
    if dim.constant < 0 and len(dim.terms) == 1:
        (atom, *others), coefficient = dim.terms[0]
        if isinstance(atom, Floor) and not others and coefficient == 1:
            numerator, denominator = atom.args
            if isinstance(denominator, int) and isinstance(numerator, Poly) and numerator.constant:
                return format_division(numerator + dim.constant * denominator, "//", denominator)
    return None


def _split_remainders(dim: Poly) -> tuple[Dim, list[tuple[int, list[_Text]]]]:
    """Take `x - c*(x // c)` out as `x % c` wherever that leaves fewer terms."""
    rest: Dim = dim
    found: list[tuple[int, list[_Text]]] = []
    for monomial, coefficient in reversed(dim.terms):
        atom = monomial[-1]
        if isinstance(atom, Floor) and isinstance(rest, Poly):
            numerator, denominator = atom.args
            scale = -floordiv(coefficient, denominator if isinstance(denominator, int) else 1)
            shorter = rest - (numerator - atom.dim * denominator) * scale
            if isinstance(scale, int) and (isinstance(shorter, int) or len(shorter.terms) < len(rest.terms) - 1):
                found.append((scale, [(format_division(numerator, "%", denominator), _DIVISION)]))
                rest = shorter
    return rest, found


def _term(coefficient: int, factors: list[_Text]) -> _Text:
    if coefficient != 1 or not factors:
        factors = [(str(coefficient), _PRIMARY), *factors]
    return factors[0] if len(factors) == 1 else ("*".join(_wrap(f, _PRODUCT) for f in factors), _PRODUCT)


def _powers(monomial: Monomial) -> list[_Text]:
    if len(monomial) == 1:
        return [_atom(monomial[0])]
    return [_power(atom, len(list(run))) for atom, run in groupby(monomial)]


def _power(atom: Atom, exponent: int) -> _Text:
    return _atom(atom) if exponent == 1 else (f"{_wrap(_atom(atom), _PRIMARY)}**{exponent}", _POWER)


def _atom(atom: Atom) -> _Text:
    if isinstance(atom, Symbol):
        return atom.name, _PRIMARY
    if isinstance(atom, Floor):
        return format_division(atom.args[0], "//", atom.args[1]), _DIVISION
    if isinstance(atom, Exp2):
        return f"2**{_wrap(_format(atom.args[0]), _PRIMARY)}", _POWER
    if isinstance(atom, Subtotal):
        return _format(atom.args[0])
    name = "log2_floor" if isinstance(atom, Log2) else "min" if isinstance(atom, Min) else "max"
    return f"{name}({', '.join(map(str, atom.args))})", _PRIMARY
