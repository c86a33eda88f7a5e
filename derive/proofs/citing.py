"""Reasons: `use`, for an earlier theorem, and `by=`."""

from __future__ import annotations

import inspect
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from derive.proofs.context import Vocabulary, suggestion
from derive.proofs.drafts import Draft, flattened
from derive.proofs.source import Source, at, caller
from derive.proofs.steps import Define, Have, Reasons, Use, as_instance
from derive.terms import (
    INT,
    REAL,
    TRUE,
    Bind,
    InputError,
    Op,
    Sym,
    Term,
    Type,
    children,
    indicator,
    op,
    sort_of,
    substitute,
)
from derive.terms.applying import value_at
from derive.terms.conditioning import GIVEN, as_value
from derive.terms.reader import Expression, is_sympy
from derive.terms.shapes import described, is_array
from derive.terms.tree import indexed
from derive.terms.variables import Replacement

if TYPE_CHECKING:
    from derive.proofs.theorem import Theorem

# The name of a hypothesis or an earlier step, a theorem, a `use`, or a list of these.
By = Any


class _UseDraft(Draft):
    pass


class _OfAVector(Define):
    """The value for a function of a vector, whose argument is the vector as a point."""

    def replacement(self, definitions: Mapping[Sym, Replacement]) -> Replacement:
        value: Any = super().replacement(definitions)
        return lambda *xs: value(*(x.args[0] if isinstance(x, Op) and x.name == "point" else x for x in xs))


def use(
    theorem: Theorem | str,
    values: Mapping[Any, Expression] | None = None,
    /,
    *,
    name: str | None = None,
    **named: Expression,
) -> Draft:
    """An earlier theorem, or by name an earlier part of this one. Its hypotheses must be shown to hold here.

    The name of a hypothesis or a step that says "for all t" takes it at a value, as in `use("mgf", t="4*x")`.

    A name that is given no value stands for itself. A family's value is another family, a `lambda` of its indices,
    or an expression under a key such as "L[i, j]". With `given=G`, the theorem's means are taken given G.
    """
    with at(caller()):
        pairs = [applied(key, value) for key, value in {**(values or {}), **named}.items()]

    def read(context: Vocabulary, source: Source) -> Use | Have:
        if isinstance(theorem, str) and theorem in context.facts:
            return _instance(theorem, dict(pairs), context, name, source)
        return _use(_theorem(theorem, context), pairs, context, name, source)

    return _UseDraft(read, [value for _, value in pairs])


def _use(
    theorem: Theorem, pairs: list[tuple[str, Expression]], context: Vocabulary, name: str | None, source: Source
) -> Use:
    values = read_values(theorem, pairs, context, source)
    claim = as_instance(theorem.written.claim, theorem.statement.claim, values, context.definitions)
    return Use(theorem, values, claim, name=name, source=source)


def _instance(fact: str, values: dict[str, Expression], context: Vocabulary, name: str | None, source: Source) -> Have:
    claim, instances = context.facts[fact] or TRUE, []
    while values:
        parts = claim.args if isinstance(claim, Op) and claim.name == "and" else (claim,)
        general = [part for part in parts if isinstance(part, Bind) and part.name == "all"]
        chosen = next((part for part in general if part.var.name in values), None)
        if chosen is None:
            wanted = f"Give {' or '.join(part.var.name for part in general)} a value first." if general else ""
            raise InputError(f'{fact} does not begin with "for all {next(iter(values))}". {wanted}'.strip())
        value = (context.term if chosen.var.shape else context.number)(values.pop(chosen.var.name))
        if value.shape != chosen.var.shape:
            raise InputError(f"{chosen.var} is {described(chosen.var.shape)}, but {value} is {described(value.shape)}")
        instances.append((chosen, value))
        claim = value_at(chosen.body, {chosen.var: value})
    return Have(claim, (fact,), (), tuple(instances), name=name, source=source)


def applied(key: Any, value: Expression) -> tuple[str, Expression]:
    """A lambda is called on symbols, and becomes a key with parameters."""
    if not inspect.isfunction(value) and not (is_sympy(value) and hasattr(value, "signature")):
        return str(key), value
    import sympy

    count = len(value.signature) if is_sympy(value) else len(inspect.signature(value).parameters)
    slots = [sympy.Symbol(f"index{k}_") for k in range(count)]
    return f"{key}[{', '.join(map(str, slots))}]", value(*slots)


def _theorem(theorem: Theorem | str, context: Vocabulary) -> Theorem:
    if isinstance(theorem, str):
        if theorem not in context.parts:
            raise InputError(
                f"no hypothesis, step or earlier part is called {theorem!r}. Pass a theorem itself, not its name"
            )
        return context.parts[theorem]
    if not hasattr(theorem, "leaves"):
        raise InputError(f"expected a name, a Theorem or use(...), not {str(theorem)[:80]!r}")
    if theorem.parts:
        raise InputError(f"{theorem.name} has parts: choose one, as in {theorem.name}[{next(iter(theorem.parts))!r}]")
    return theorem


def read_values(
    theorem: Theorem, pairs: list[tuple[str, Expression]], context: Vocabulary, source: Source
) -> tuple[Define, ...]:
    symbols = {symbol.name: symbol for symbol in theorem.statement.symbols}
    values = {}
    for key, value in sorted(pairs, key=lambda pair: "(" in pair[0]):  # A function of a vector may need a size.
        name, names, _ = context.head(key)
        if name == GIVEN.name and name not in symbols:
            values[name] = Define(GIVEN, (), _information(value, context), source=source)
            continue
        if name not in symbols:
            raise InputError(f"{theorem.name} has no {name}. Its names are {', '.join(symbols)}")
        size = symbols[name].type.dimension
        size = size and substitute(
            size, {earlier.symbol: earlier.value for earlier in values.values() if not earlier.parameters}
        )
        values[name] = _value(symbols[name], names, value, context, source, size)
    if context.available is not None:
        for name, symbol in symbols.items():
            if name not in values and (ours := context.lookup(name)) != symbol:
                if ours is None:
                    raise InputError(f"{theorem.name} needs a value for {name}, which is not in this statement")
                values[name] = _value(symbol, (), ours, context, source)
            elif name not in values and symbol in context.definitions:
                values[name] = _value(symbol, (), symbol, context, source)
    return tuple(values.values())


def _information(value: Expression, context: Vocabulary) -> Term:
    if isinstance(value, str):
        known = context.condition(f"determined(0, by={value})")
    else:
        from derive.terms.symbolic import determined

        known = context.condition(determined(0, value))
    return as_value(*children(known)[1:])


def _value(
    symbol: Sym,
    names: tuple[str, ...],
    value: Expression,
    context: Vocabulary,
    source: Source,
    size: Term | None = None,
) -> Define:
    shape = symbol.type.shape
    if names and len(names) != len(shape):
        raise InputError(f"{symbol} takes {len(shape)} {'index' if len(shape) == 1 else 'indices'}, not {len(names)}")
    types = [INT if axis != "reals" else Type(shape=(size,)) for axis in shape] if size else ()
    parameters, term = context.function(names, "reals" if "reals" in shape else "naturals", value, types)
    if names or not shape:
        if sort_of(term) == "condition" and symbol.type.kind != "set":
            term = indicator(term)
        if sort_of(term) != ("condition" if symbol.type.kind == "set" else "number"):
            raise InputError(f"{symbol} cannot be {term}, which is a {sort_of(term)}")
    elif is_array(term.shape) and len(term.shape) == len(shape) and not isinstance(term, Sym):
        parameters = tuple(Sym(f"index{k}_", INT) for k in range(len(shape)))
        term = indexed(term, *parameters)
    elif not isinstance(term, Sym) or len(term.type.shape) != len(shape):
        raise InputError(f'{symbol} is a family. Give another like it, or write its indices, as in "{symbol}[j]"')
    elif term in context.definitions:
        parameters = tuple(Sym(f"index{k}_", REAL if axis == "reals" else INT) for k, axis in enumerate(shape))
        term = op("at", term, *parameters)
    return (_OfAVector if size and names else Define)(symbol, parameters, term, source=source)


def read_reasons(by: By, context: Vocabulary, source: Source) -> Reasons:
    if by is None:
        return None
    reasons: list[str | Use] = []
    for reason in flattened(by):
        if isinstance(reason, str) and reason in context.facts:
            reasons.append(reason)
        elif isinstance(reason, str) and reason not in context.parts:
            hint = suggestion(reason, [*context.facts, *context.parts])
            raise InputError(f"by={reason!r} names no hypothesis or earlier step.{hint}")
        elif isinstance(reason, _UseDraft):
            if not isinstance(step := reason.read(context.inner(None)), Use):
                raise InputError("to take a hypothesis at a value, make use(...) a step of its own")
            reasons.append(step)
        else:
            reasons.append(_use(_theorem(reason, context), [], context, None, source))
    return tuple(reasons)
