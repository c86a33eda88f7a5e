"""Kernel terms as written terms again, for messages. Nothing that is proved depends on this."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from derive.kernel import operators as o
from derive.kernel.formulas import COMPARISONS, FALSE, FORMULAS, disjuncts, either, negate, within
from derive.kernel.lowering import OUTCOME
from derive.kernel.nodes import Monomial, Node, Poly, Rational, as_poly, variable
from derive.prover.core.structure import nodes_in, poly_of, quotient, range_of
from derive.terms import (
    INT,
    ONE,
    REAL,
    TRUE,
    ZERO,
    Bind,
    Op,
    Sym,
    Term,
    Type,
    free_symbols,
    fresh_name,
    indicator,
    num,
    op,
)
from derive.terms.tree import joined

_NAMES = {"power": "pow"}


def written(
    term: Poly | Node,
    symbols: Mapping[str, Sym],
    spellings: Mapping[Poly, Term] | None = None,
    binders: Sequence[Bind] = (),
) -> Term:
    """Parts that have a spelling are given in it, and a range has the letter that one of the binders gives it."""
    return _Writer(symbols, spellings or {}, binders).of(term)


class _Writer:
    def __init__(self, symbols: Mapping[str, Sym], spellings: Mapping[Poly, Term], binders: Sequence[Bind]) -> None:
        self.symbols, self.spellings, self.binders = symbols, spellings, binders
        compound = (p for p in spellings if p.value is None and not p.atom)
        self.compound = sorted(compound, key=lambda p: (-len(p.terms), -max(map(len, p.terms))))

    def of(self, term: Poly | Node) -> Term:
        if (
            self.spellings
            and getattr(term, "op", "") not in FORMULAS
            and (spelled := self.spellings.get(as_poly(term)))
        ):
            return spelled
        if isinstance(term, Poly):
            ordered = sorted(self.addends(term), key=lambda addend: addend[1] < 0)
            return joined("add", [self.of_term(*addend) for addend in ordered], ZERO)
        args = term.args
        match term.op:
            case "var" if not args[1] and args[0] in self.symbols:
                return self.symbols[args[0]]
            case "var":
                return Sym(args[0] + (str(args[1] % 100) if args[1] else ""), INT if term.integer else REAL)
            case name if name in COMPARISONS:
                addends = self.addends(args[0])
                sides = [[self.of_term(m, abs(c), rest) for m, c, rest in addends if c * s > 0] for s in (1, -1)]
                return op(name, *[joined("add", side, ZERO) for side in sides])
            case "and" | "or":
                return joined(term.op, [*map(self.of, args)], op("false") if term is FALSE else TRUE)
            case "at" | "member":
                family = self.family(term)
                indices = [self.of(index) for index in args[1 : 1 + len(family.type.shape)]]
                return op("at", family, *indices) if indices else family
            case "inverse":
                return op("div", ONE, self.of(args[0]))
            case "indicator":
                return indicator(self.of(args[0]))
            case "E" | "integrable" if known := self.information(args[0]):
                return op(f"{term.op}_given", self.of(o.apply(args[0], as_poly(OUTCOME))), known)
            case "code":
                return op("sample", self.bind("generator", self.of(args[0]), self.of(args[1]), None, args[2]))
            case "draw":
                return Sym("outcome")
            case "E" | "integrable" | "standard_normal":
                body = o.apply(args[0], as_poly(OUTCOME))
                is_event = term.op == "E" and body.atom and body.atom.op == "indicator"
                return op("P", self.of(body.atom.args[0])) if is_event else op(term.op, self.of(body))
            case "all" | "any" if not args[0].args[0].integer and self.is_outcome(args[0]):
                return self.of(o.apply(args[0], as_poly(OUTCOME)))
            case "all" if ends := range_of(term):
                var, body = args[0].args
                outside = disjuncts(negate(within(as_poly(var), *ends)))
                inside = either(*[part for part in disjuncts(body) if part not in outside])
                return self.bind("all", self.of(ends[0]), self.of(ends[1]), None, o.function(var, inside))
            case "all" | "any":
                return self.bind(term.op, None, None, None, args[0])
            case "sum" | "prod" | "independent":
                return self.bind(term.op, self.of(args[0]), self.of(args[1]), None, args[2])
            case "greatest":
                return self.bind("max", self.of(args[0]), self.of(args[1]), args[2], args[3])
            case "sup":
                return self.bind("sup", None, None, *args)
            case "integral" | "has_integral" | "measurable":
                return self.bind(term.op, None, None, *args)
            case "series" | "summable":
                return self.bind(term.op, self.of(args[0]), None, None, args[1])
            case "tends":
                return op("converges", self.bind("sequence", ZERO, None, None, args[0]), self.of(args[1]))
            case "det" | "opnorm" | "inverse_entry" | "coordinate" | "vector":
                return self.of_array(term)
            case "some":
                return Sym("witness")
        return Op(_NAMES.get(term.op, term.op), tuple(map(self.of, args)))

    def information(self, f: Node) -> Term | None:
        """What is given, if the function's variable is the seed of a conditional law."""
        seed = variable("seed", serial=f.height + 1)
        draws = (n for n in nodes_in(o.apply(f, as_poly(seed))) if n.op == "draw" and n.args[2].atom is seed)
        return next((self.of(o.apply(draw.args[0], as_poly(OUTCOME))) for draw in draws), None)

    def of_array(self, term: Node) -> Term:
        if term.op in ("coordinate", "vector"):
            return op("at", Sym("v", Type(shape=("naturals",))), self.of(term.args[1])) if term.args[1:] else Sym("v")
        sizes = [self.of(size) for size in term.args[: 2 if term.op == "opnorm" else 1]]
        taken = {var.args[0] for var in term.free}
        places = [Sym(fresh_name(name, taken), INT) for name in "ij"]
        matrix = self.of(o.apply(term.args[len(sizes)], *[as_poly(variable(place.name, True)) for place in places]))
        if isinstance(matrix, Op) and matrix.name == "at" and list(matrix.args[-2:]) == places:
            matrix = op("entry", *matrix.args[:-2]) if matrix.args[3:] else matrix.args[0]
        else:
            matrix = Bind(
                "array", places[0], ZERO, sizes[0], TRUE, Bind("array", places[1], ZERO, sizes[-1], TRUE, matrix)
            )
        if term.op != "inverse_entry":
            return op(term.op, matrix)
        return op("entry", op("inv", matrix), *map(self.of, term.args[2:]))

    def family(self, member: Node) -> Sym:
        name, _, arity = member.args[0].args
        return self.symbols.get(name) or Sym(
            name, Type("set" if member.op == "member" else "real", shape=("reals",) * arity)
        )

    def is_outcome(self, f: Node) -> bool:
        var, body = f.args
        return any(n.op == "at" and n.args[-1].atom is var and self.family(n).type.random for n in nodes_in(body))

    def addends(self, p: Poly) -> list[tuple[Monomial, Rational, list[Term]]]:
        """Each with its coefficient, and with the spelling of any compound term that it is a multiple of."""
        found = []
        for q in self.compound:
            lead = max(q.terms, key=len)
            for monomial in list(p.terms):
                if monomial in p.terms and (weight := quotient(monomial, lead)) is not None:
                    multiple = q * poly_of(weight) * (c := p.terms[monomial] / q.terms[lead])
                    if multiple.terms.items() <= p.terms.items() and (len(q.terms) > 1 or (c == 1 and not weight)):
                        p = p - multiple
                        found.append((weight, c, [self.spellings[q]]))
        return [*found, *((monomial, c, []) for monomial, c in p.terms.items())]

    def of_term(self, monomial: Monomial, coefficient: Rational, factors: list[Term]) -> Term:
        def powers(atoms: list[Any]) -> list[Term]:
            counts = {atom: atoms.count(atom) for atom in atoms}
            return [self.of(a) if k == 1 else op("pow", self.of(a), num(k)) for a, k in counts.items()]

        size = Fraction(int(abs(coefficient.numerator)), int(coefficient.denominator))
        top: list[Term] = [num(size.numerator)] * (size.numerator != 1) + powers(
            [a for a in monomial if a.op != "inverse"]
        )
        bottom: list[Term] = [num(size.denominator)] * (size.denominator != 1)
        bottom += powers([atom.args[0] for atom in monomial if atom.op == "inverse"])
        term = joined("mul", [*top, *factors], ONE)
        term = op("div", term, joined("mul", bottom, ONE)) if bottom else term
        return op("neg", term) if coefficient < 0 else term

    def bind(self, name: str, lo: Term | None, hi: Term | None, condition: Node | None, f: Node) -> Term:
        whole = lo is not None or f.args[0].integer
        limits = free_symbols(*(limit for limit in (lo, hi) if limit is not None))
        taken = {var.args[0] for var in f.free} | {symbol.name for symbol in limits} | {*self.symbols}
        theirs = [
            b.var.name for b in self.binders if str((b.lo, b.hi)) == str((lo, hi)) and (b.var.type == INT) == whole
        ]
        letter = next((c for c in (*theirs, *("ijkl" if whole else "tuvw")) if c not in taken), fresh_name("i", taken))
        point = as_poly(variable(letter, whole))
        body = o.apply(f, point)
        while isinstance(body, Node) and body.op == "function":  # The columns and the outcome of independent rows.
            body = o.apply(body, as_poly(variable("column", True) if body.args[0].integer else OUTCOME))
        test = TRUE if condition is None else self.of(o.apply(condition, point))
        return Bind(name, Sym(letter, INT if whole else REAL), lo, hi, test, self.of(body))
