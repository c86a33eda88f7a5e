"""Gives the symbols of each formula the sorts that make it well formed, at the least cost against their other uses."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial, reduce
from itertools import islice, pairwise, product
from operator import itemgetter
from typing import NamedTuple

from derive.papers.math.atoms import (
    Atom,
    Key,
    atom_of,
    is_capital,
    is_moment,
    is_of_a_matrix,
    is_slope_along,
    is_transposed,
    letter_of,
    listed,
    without_last_script,
)
from derive.papers.math.evidence import whole
from derive.papers.math.items import Unread
from derive.papers.math.layout import MathClause
from derive.papers.math.notation import font_of
from derive.papers.math.syntax import EXTREMES, FUNCTIONS, MathNode, inside_of
from derive.papers.math.usage import Usage
from derive.papers.math.votes import Region

SCALAR, VECTOR, ROW, MATRIX = SHAPES = ("scalar", "vector", "row", "matrix")
_PRODUCTS = {
    **{pair: shape for shape in SHAPES for pair in ((SCALAR, shape), (shape, SCALAR))},
    (ROW, VECTOR): SCALAR, (VECTOR, ROW): MATRIX,
    (MATRIX, VECTOR): VECTOR, (ROW, MATRIX): ROW, (MATRIX, MATRIX): MATRIX,
}  # fmt: skip
_ALIKE = {(shape, shape): shape for shape in SHAPES}
_BY_SIGN = {"·": _PRODUCTS | {(VECTOR, VECTOR): SCALAR}, "⊙": _ALIKE, "/": {(shape, SCALAR): shape for shape in SHAPES}}
_TRANSPOSES = {VECTOR: ROW, ROW: VECTOR, MATRIX: MATRIX}
_BEAM, _MAX_COST, _STRETCHES = 3, 12.0, 15


class _Typing(NamedTuple):
    cost: float
    shape: str
    sorts: dict[Key, tuple[str, float]]


_Typings = list[_Typing]
_ANY = [_Typing(0, shape, {}) for shape in SHAPES]


def infer_sorts(usage: Usage, clauses: Sequence[MathClause]) -> None:
    """A symbol has one sort in a block, if its formulas agree on one. A formula that then fails has its own."""
    wanted: dict[tuple[Key, Region], set[str]] = defaultdict(set)
    for clause, key, sort, cost in list(_mends(usage, clauses)):
        wanted[key, clause.region[:4]].add(sort)
        if cost >= 0.5:
            usage.vote("likely sort", key, sort, clause.region)
    # Numbers commute, so that one formula needs a number does not make it one in the others.
    usage.settled |= {place: min(sorts) for place, sorts in wanted.items() if sorts in ({VECTOR}, {MATRIX})}
    blocks = {block for _, block in wanted}
    for clause, key, sort, _ in list(_mends(usage, [each for each in clauses if each.region[:4] in blocks])):
        usage.settled[key, clause.region] = sort


def _mends(usage: Usage, clauses: Iterable[MathClause]) -> Iterator[tuple[MathClause, Key, str, float]]:
    for clause in (each for each in clauses if _is_doubtful(usage, each)):
        solver, chain = _Solver(usage, clause.region, True), whole(clause)
        # Where no sorts suit a whole chain, those of its longest stretch that some do suit are taken.
        count = len(chain.text) if chain.kind == "relation" else 0
        spans = ((start, start + length) for length in range(count, 0, -1) for start in range(count - length + 1))
        stretches = (MathNode("relation", chain.text[a:b], chain.kids[a : b + 1]) for a, b in islice(spans, _STRETCHES))
        best = min(next(filter(None, map(solver.of, stretches)), ()), key=_cost, default=None)
        yield from ((clause, key, sort, cost) for key, (sort, cost) in (best.sorts.items() if best else ()))


def _cost(typing: _Typing) -> float:
    return typing.cost


def _is_doubtful(usage: Usage, clause: MathClause) -> bool:
    return bool(clause.relations) and not _Solver(usage, clause.region, False).of(whole(clause))


def _is_indicator(atom: Atom) -> bool:
    return atom.name in "𝟙𝟏𝕀𝐈I" and any(each.kind != "symbol" for each in (*atom.below, *(atom.arguments or ())))


def _only(typings: _Typings, shapes: dict[str, str]) -> _Typings:
    return [each._replace(shape=shapes[each.shape]) for each in typings if each.shape in shapes]


def _joined(left: _Typings, right: _Typings, rule: Callable[[tuple[str, str]], str | None]) -> _Typings:
    found: dict[str, _Typings] = {}
    for first, second in product(left, right):
        if not (shape := rule((first.shape, second.shape))):
            continue
        shared = first.sorts.keys() & second.sorts.keys()
        if all(first.sorts[key] == second.sorts[key] for key in shared):
            cost = first.cost + second.cost - sum(first.sorts[key][1] for key in shared)
            found.setdefault(shape, []).append(_Typing(cost, shape, first.sorts | second.sorts))
    return [each for same in found.values() for each in sorted(same, key=_cost)[:_BEAM] if each.cost <= _MAX_COST]


class _Solver:
    def __init__(self, usage: Usage, region: Region, may_change: bool) -> None:
        self.usage, self.region, self.may_change = usage, region, may_change
        self.known: dict[Key, dict[str, float]] = {}
        self.sides: dict[int, _Typings] = {}

    def costs(self, atom: Atom) -> dict[str, float]:
        """What each sort costs the symbol. Those that it cannot have are left out."""
        usage, region, letter = self.usage, self.region, letter_of(atom.name)
        try:
            usual = usage.sort(atom, region)
        except Unread:
            usual = ""
        # Sets may be added and multiplied too, but not as numbers are.
        is_set = usual == "set" == usage.answer("sort", atom.key, region, 1 if font_of(atom.name) else 2)
        is_set &= letter.isupper()
        if not self.may_change or is_set or usage.is_declared(atom.key, region):
            return {usual: 0} if usual else {}
        is_upper, is_rate = letter.isupper(), letter in "αγηλρτdkmnp" and atom.arguments is None
        costs = {SCALAR: 0, VECTOR: 1.2, MATRIX: 1} if is_upper else {SCALAR: 0, VECTOR: 1 + 2 * is_rate, MATRIX: 5}
        if font_of(atom.name) == "BOLD":
            costs = {SCALAR: 2, VECTOR: is_upper, MATRIX: 5 * (not is_upper)}
        for length, weight in ((4, 5), (2, 3), (1, 1.5)):
            if votes := usage.tally("sort", atom.key, region[:length]):
                share = {sort: votes[sort] / max(votes.values()) for sort in costs}
                # A capital in a norm is counted as a matrix, though it may well be a vector.
                share[VECTOR] = max(share[VECTOR], 0.8 * share[MATRIX] * is_upper)
                costs = {sort: weight * (1 - share[sort]) + cost / 4 for sort, cost in costs.items()}
                if votes[MATRIX] and length > 1:
                    del costs[SCALAR]  # Numbers commute, so this is the one change that could prove too much.
                break
        if font_of(atom.name) == "BOLD" and is_upper:
            costs.pop(SCALAR, None)
        said = usage.answer("said", atom.key, region, widest=1)
        if is_upper and (said == MATRIX or (not said and usage.answer("acts", atom.key, region, widest=2))):
            del costs[VECTOR]  # More holds of one column than of several.
        if not is_upper and usual != MATRIX:
            del costs[MATRIX]
        return {sort: 0 if sort == usual else max(cost, 0.3 * bool(usual)) for sort, cost in costs.items()}

    def side(self, node: MathNode) -> _Typings:
        if id(node) not in self.sides:
            self.sides[id(node)] = self.of(node)
        return self.sides[id(node)]

    def related(self, sides: Sequence[MathNode]) -> _Typings:
        return reduce(partial(_joined, rule=_ALIKE.get), map(self.side, sides))

    def of(self, node: MathNode) -> _Typings:
        kids = node.kids
        match node.kind, node.text:
            case "number", text:
                return _ANY if text == "0" else _ANY[:1]
            case (("symbol" | "call" | "scripts"), _):
                return self.scripted(node)
            case "sum", _:
                return self.folded(kids, _ALIKE.get)
            case "relation", signs if set(signs) <= set("=≔≕≠"):
                return self.related(kids)
            case "relation", signs if set(signs) <= set("=<≤≥>≲≳"):
                # Vectors may be compared by entries, but none is made one for that.
                return _only(self.related(kids), dict.fromkeys(SHAPES[: 2 - self.may_change], SCALAR))
            case "relation", signs if set(signs) <= set("=⪯⪰≺≻"):
                return _only(self.related(kids), {MATRIX: SCALAR})
            case "run", _:
                try:
                    return self.run(self.usage.factors(node, self.region))
                except Unread:
                    return _ANY
            case "product", signs:
                found = self.of(kids[0])
                for sign, kid in zip(signs, kids[1:], strict=True):
                    found = _joined(found, self.of(kid), _BY_SIGN[sign].get)
                return found
            case "form", "frac":
                is_slope = all(kid.items[:1] and kid.items[0].text in "d∂" for kid in kids)
                return self.likely_number() if is_slope else self.folded(kids, _BY_SIGN["/"].get)
            case "form", "sqrt" | "root" | "binom":
                return self.folded(kids, {(SCALAR, SCALAR): SCALAR}.get) if kids[1:] else self.number(kids[0])
            case "group", _:
                return self.group(node)
            case "operator", _:
                return self.operator(node)
        return _ANY

    def folded(self, parts: Iterable[MathNode], rule: Callable[[tuple[str, str]], str | None]) -> _Typings:
        return reduce(partial(_joined, rule=rule), map(self.of, parts))

    def run(self, factors: list[MathNode]) -> _Typings:
        """A capital before an array is a matrix, if nothing shows it to be a number. What follows one is no number."""
        found = self.folded(factors, (_BY_SIGN["·"] if is_slope_along(factors) else _PRODUCTS).get)
        for first, second in pairwise(map(atom_of, factors)):
            if not (first and second and letter_of(first.name).isupper()):
                continue
            costs = {(array, SCALAR): 4.0 for array in (VECTOR, MATRIX)}
            costs[SCALAR, SCALAR] = 2 * _MAX_COST * self.usage.is_said_array(second, self.region)
            if self.may_change and not self.usage.answer("sort", first.key, self.region, 2):
                costs |= {(SCALAR, array): 1.5 for array in (VECTOR, MATRIX)}
            pairs = [(each.sorts.get(first.key, ("",))[0], each.sorts.get(second.key, ("",))[0]) for each in found]
            found = [
                each._replace(cost=each.cost + costs.get(pair, 0)) for each, pair in zip(found, pairs, strict=True)
            ]
        return [each for each in found if each.cost <= _MAX_COST]

    def number(self, node: MathNode) -> _Typings:
        return _only(self.of(node), {SCALAR: SCALAR})

    def likely_number(self) -> _Typings:
        """For a part that is read only as a number, though it may be none."""
        return [*_ANY[:1], *(each._replace(cost=4) for each in _ANY[1:] if self.may_change)]

    def tolerant(self, typings: _Typings) -> _Typings:
        """For a part that is a number even if its inside cannot be read."""
        return [*typings, _Typing(6, SCALAR, {})] if self.may_change else typings

    def group(self, node: MathNode) -> _Typings:
        inside = node.kids[0]
        if node.text == "⟨⟩" and len(listed(inside)) == 2:
            return self.tolerant(_only(self.folded(listed(inside), _ALIKE.get), {VECTOR: SCALAR, MATRIX: SCALAR}))
        if node.text == "‖‖":
            return self.tolerant(_only(self.of(inside), dict.fromkeys(SHAPES[1:], SCALAR)))
        if node.text == "||":
            return _ANY[:1] if is_capital(inside) else self.tolerant(self.number(inside))
        return self.of(inside) if node.text in ("()", "[]", "⟮⟯") or inside.kind == "sum" else _ANY

    def operator(self, node: MathNode) -> _Typings:
        name, (_, above, operand) = node.text, node.kids
        inside = inside_of(operand)
        if name == "∇":
            return [_Typing(0, VECTOR if above.kind == "empty" else MATRIX, {})]
        if name in ("∑", "E", "lim", "∏"):
            return self.of(inside.kids[0] if inside.kind == "such" else inside)
        if name in ("exp", "log") and (matrices := _only(self.of(inside), {MATRIX: MATRIX})) and not matrices[0].cost:
            return matrices
        if name in (*EXTREMES, *FUNCTIONS) and name != "det":
            return self.tolerant(_only(self.of(inside), {SCALAR: SCALAR}))
        if name in ("P", "Var"):
            found = self.of(inside.kids[0] if inside.kind == "such" else inside)
            shapes = {SCALAR: SCALAR, VECTOR: MATRIX} if name == "Var" else dict.fromkeys(SHAPES, SCALAR)
            return self.tolerant(_only(found, shapes)) if name == "Var" or inside.kind == "relation" else _ANY[:1]
        return _ANY[:1] if name == "det" else self.likely_number() if name == "∫" else _ANY

    def scripted(self, node: MathNode) -> _Typings:
        if is_transposed(node):
            inner = self.of(without_last_script(node))
            return _only(inner, _TRANSPOSES) + [
                each._replace(cost=each.cost + 4) for each in inner if each.shape == SCALAR and self.may_change
            ]
        atom = atom_of(node)
        scripts = atom.above if atom else node.kids[1:]
        if not atom:
            is_entry = scripts[0].kind == "_" and node.kids[0].text not in ("‖‖", "⟨⟩")
            found = _ANY[:1] if is_moment(node, scripts[0].items) else _ANY if is_entry else self.of(node.kids[0])
        elif atom.name == "e" and atom.above and not atom.below and atom.above[0].kids[0].text != "()":
            found = self.tolerant(self.number(atom.above[0].kids[0]))
        elif (atom.name == "e" and atom.above and not atom.below) or is_of_a_matrix(atom) or _is_indicator(atom):
            found = _ANY[:1]
        elif atom.name.lower() == "cov" and atom.arguments:
            found = self.tolerant(_only(self.folded(atom.arguments, _ALIKE.get), {SCALAR: SCALAR, VECTOR: MATRIX}))
        elif atom.name == "𝟎":
            found = _ANY
        else:
            if atom.key not in self.known:
                self.known[atom.key] = self.costs(atom)
            found = [
                _Typing(cost, sort, {atom.key: (sort, cost)})
                for sort, cost in self.known[atom.key].items()
                if sort in SHAPES
            ]
            # An argument may be of any sort, so long as its terms fit together.
            for argument in (each for each in atom.arguments or () if each.kind == "sum"):
                found = _joined(found, self.tolerant(self.of(argument)), itemgetter(0))
        if any(script.text in ("2", "3", "4", "-1", "-2", "1/2", "-1/2") for script in scripts if script.kind == "^"):
            return _only(found, {SCALAR: SCALAR, MATRIX: MATRIX})
        return found
