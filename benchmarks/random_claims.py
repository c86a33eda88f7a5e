"""Random claims: from the grammar, and by damaging the benchmark claims. Each is a record of a claims file."""

from __future__ import annotations

import ast
import copy
import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

from benchmarks import random_arrays
from benchmarks.random_integrals import integral_claim

Claim = dict[str, Any]

FOLDER = Path(__file__).parent / "claims"
RELATIONS = ("<=", "<=", "<=", ">=", ">=", "<", ">", "==", "!=")
NUMERALS = ("0", "0", "1", "1", "1", "2", "2", "3", "(-1)", "(1/2)")
FUNCTIONS = ("abs", "sqrt", "exp", "log", "abs", "sqrt", "exp", "log", "floor", "ceil", "cosh", "sinh", "tanh")
REDUCTIONS = ("sum", "sum", "min", "max", "prod")
TYPES = {
    "n": "int", "a": "real[M]", "b": "real[M]", "k": "index[M]", "j": "index[M]",
    "X": "random", "Y": "random", "Z": "random[M]", "J": "random index[M]",
}  # fmt: skip
# Laws that hold only under a side condition, which the claim may or may not be given. A and B stand for numbers,
# C and D for conditions, U and V for terms in the index i, and R and S for random variables.
LAWS = {
    "algebra": (
        "A/A == 1", "A*B/B == A", "1/A - 1/A == 0", "0*(1/A) == 0", "A**2 >= A", "A**2 > 0", "1/A <= 1/B",
        "A*B >= 0", "A**2 <= B**2", "A + 1/A >= 2", "A**0 == 1", "abs(A + B) <= abs(A) + abs(B)", "A*A >= A*B",
        "max(A, B)*A >= A*A", "C or not (C)", "(A if C else B) <= max(A, B)", "2*A*B <= A**2 + B**2",
    ),
    "analysis": (
        "sqrt(A**2) == A", "sqrt(A)**2 == A", "exp(log(A)) == A", "log(A*B) == log(A) + log(B)", "log(A) <= A - 1",
        "log(A**2) == 2*log(A)", "(A**2)**(1/2) == A", "A**B > 0", "A**B*A == A**(B + 1)", "0**A == 0", "1**A == 1",
        "sqrt(A*B) == sqrt(A)*sqrt(B)", "sqrt(A + B) <= sqrt(A) + sqrt(B)", "exp(A) > 1 + A", "A**n >= 0",
        "(1 + A)**n >= 1 + n*A", "(A**B)**2 == A**(2*B)", "floor(A) + floor(B) <= floor(A + B)", "ceil(A) < A + 1",
        "factorial(n) >= n", "comb(n, 2) == n*(n - 1)/2", "log(1 + A) >= A/(1 + A)", "-1/A <= -1/(A + 1)",
    ),
    "families": (
        "sum(A for i in RANGE) == M*A", "sum(1 for i in range(n)) == n", "sum(i for i in range(n)) == n*(n - 1)/2",
        "min(U for i in RANGE) <= max(U for i in RANGE)", "sum(U for i in RANGE) <= M*max(U for i in RANGE)",
        "max(U for i in RANGE) <= sum(U for i in RANGE)", "sum(abs(U) + 1 for i in RANGE) > 0", "a[n] <= a[n]",
        "sum(U + V for i in RANGE) == sum(U for i in RANGE) + sum(V for i in RANGE)", "prod(U for i in RANGE) >= 0",
        "max(A*U for i in RANGE) == A*max(U for i in RANGE)", "a[k] <= max(a[i] for i in RANGE)",
        "sum(U*V for i in RANGE)**2 <= sum(U**2 for i in RANGE)*sum(V**2 for i in RANGE)",
        "sum(a[i + 1] - a[i] for i in range(n)) == a[n] - a[0]", "any(U <= V for i in RANGE)",
        "log(prod(U for i in RANGE)) == sum(log(U) for i in RANGE)", "all(U <= V for i in RANGE)",
        "sum(A**i for i in range(n))*(1 - A) == 1 - A**n", "sum(a[k] for k in range(M)) == M*a[k]",
    ),
    "probability": (
        "E(R*S) == E(R)*E(S)", "E(R*S) == R*E(S)", "E(abs(R)) >= abs(E(R))", "E(abs(R)) == abs(E(R))", "E(R) == R",
        "P(R >= x) <= E(R)/x", "Var(R + S) == Var(R) + Var(S)", "P(C or D) <= P(C) + P(D)", "P(C) + P(not (C)) == 1",
        "P(C and D) == P(C)*P(D)", "E(log(R)) <= log(E(R))", "E(1/R) >= 1/E(R)",
        "E(Z[J]) <= max(E(Z[i]) for i in RANGE)",
        "E(a[J]) == a[J]", "E(max(R, S)) >= max(E(R), E(S))", "P(abs(R - E(R)) >= x) <= Var(R)/x**2", "Var(R) > 0",
        "E(sum(Z[i] for i in RANGE)) == sum(E(Z[i]) for i in RANGE)", "E(Z[k]*Z[j]) == E(Z[k])*E(Z[j])", "E(R) <= E(S)",
        "Var(sum(Z[i] for i in RANGE)) == sum(Var(Z[i]) for i in RANGE)",
        "P(Z[J] > x) <= sum(P(Z[i] > x) for i in RANGE)",
    ),
    "conditioning": (
        "E(R*S, given=G) == R*E(S, given=G)", "E(E(R, given=G), given=H) == E(R, given=H)", "E(R, given=G) == E(R)",
        "E(E(R, given=G)) == E(R)", "E(R, given=(G, H)) == E(R, given=G)", "E(R, given=G) == R", "Var(R, given=G) > 0",
        "E(R, given=G)**2 <= E(R**2, given=G)", "Var(R, given=G) <= Var(R)", "E(Var(R, given=G)) <= Var(R)",
        "P(R >= x, given=G) <= E(R, given=G)/x", "E(R, given=G) <= E(S, given=G)", "determined(R + S, by=G)",
        "E(R*S) == E(R*E(S, given=G))", "E(R, given=C)*P(C) <= E(R)", "P(R > S) == P(S > R)", "E(R*S) == E(R)*E(S)",
        "E(Z[J], given=J) == E(Z[k])", "E(log(E(R, given=G))) >= E(log(R))", "identical((R, S), (S, R))",
        "E(sum(Z[i] for i in RANGE), given=G) == sum(Z[i] for i in RANGE)",
    ),
}  # fmt: skip
AREAS = tuple(LAWS)
INDEPENDENCE = ("independent(X, Y)", "independent(Z)", "independent(Z, J)", "independent(X, Z)", "independent(X, X)")
INFORMATION = (
    "X",
    "Y",
    "J",
    "Z",
    "Z[k]",
    "(X, Y)",
    "X + Y",
    "(Z[i] for i in range(k))",
    "(Z[i] for i in range(M) if i != k)",
)
CONDITIONING = (
    "determined(R, by=G)", "determined(H, by=G)", "determined(G, by=H)", "independent(R, G)", "independent(R, H)",
    "independent((R, G), H)", "independent(R, S)", "identical(R, S)", "E(S, given=G) == R", "martingale(Z)",
)  # fmt: skip


class Grammar:
    """Each area also has all that the earlier ones have. Bound names often shadow free ones."""

    def __init__(self, rng: Random, area: str) -> None:
        self.rng, self.level = rng, AREAS.index(area)

    def index(self, bound: tuple[str, ...]) -> str:
        return self.rng.choice([*bound * 8, "k", "k", "j", "0", "M - 1", "k + 1", "n", *["J", "J"] * (self.level > 2)])

    def leaf(self, bound: tuple[str, ...]) -> str:
        kinds = [NUMERALS, ("x", "y"), ("x", "y", "n")]
        if self.level > 1:
            kinds += [(f"a[{self.index(bound)}]", f"b[{self.index(bound)}]")] * (1 + 3 * len(bound)) + [("M", *bound)]
        if self.level > 2:
            kinds += [("X", "Y", f"Z[{self.index(bound)}]")] * 3
        return self.rng.choice(self.rng.choice(kinds))

    def range(self) -> str:
        ends = self.rng.choice(["M"] * 8 + ["1, M", "M - 1", "k", "k, j", "n", "0", "J" if self.level > 2 else "k + 1"])
        return f"range({ends})"

    def generator(self, body: Callable[[int, tuple[str, ...]], str], depth: int, bound: tuple[str, ...]) -> str:
        inner = (*bound, self.rng.choice("iiijk"))
        tests = [f"{inner[-1]} != {self.index(bound)}", self.condition(0, inner)]
        test = f" if {self.rng.choice(tests)}" if self.rng.random() < 0.2 else ""
        return f"{body(depth, inner)} for {inner[-1]} in {self.range()}{test}"

    def number(self, depth: int, bound: tuple[str, ...] = ()) -> str:
        rng = self.rng
        if depth <= 0 or rng.random() < 0.2:
            return self.leaf(bound)

        def part() -> str:
            return self.number(depth - 1, bound)

        forms: list[list[Callable[[], str]]] = [
            [lambda: f"({part()} {rng.choice('++--**/')} {part()})"] * 4
            + [lambda: f"({part()}**{rng.choice(['2', '2', '3', '(-1)', '0'])})", lambda: f"abs({part()})"]
            + [lambda: f"{rng.choice(['min', 'max'])}({part()}, {part()})"]
            + [lambda: f"({part()} if {self.condition(0, bound)} else {part()})"],
            [lambda: f"{rng.choice(FUNCTIONS)}({part()})"] * 4 + [lambda: f"({part()}**{self.leaf(bound)})"],
            [lambda: f"{rng.choice(REDUCTIONS)}({self.generator(self.number, depth - 1, bound)})"] * 6,
            [lambda: f"{rng.choice(['E', 'E', 'Var'])}({part()})"] * 6 + [lambda: f"P({self.condition(0, bound)})"] * 2,
        ]
        return rng.choice([form for level in forms[: self.level + 1] for form in level])()

    def condition(self, depth: int, bound: tuple[str, ...] = ()) -> str:
        rng, luck = self.rng, self.rng.random()
        if depth and luck < 0.12:
            return (
                f"({self.condition(depth - 1, bound)} {rng.choice(['and', 'or'])} {self.condition(depth - 1, bound)})"
            )
        if depth and luck < 0.16:
            return f"(not {self.condition(depth - 1, bound)})"
        if depth and luck < 0.4 and self.level > 1:
            return f"{rng.choice(['all', 'all', 'any'])}({self.generator(self.condition, depth - 1, bound)})"
        chain = f" <= {self.leaf(bound)}" if rng.random() < 0.08 else ""
        return f"({self.number(depth, bound)} {rng.choice(RELATIONS)} {self.number(depth - 1, bound)}{chain})"

    def law(self) -> tuple[str, list[str]]:
        """A law with random terms in its places, and some of the side conditions that it might need."""
        rng = self.rng
        parts = {name: self.number(rng.choice([0, 0, 1])) for name in "AB"}
        parts |= {name: self.number(rng.choice([0, 0, 1]), ("i",)) for name in "UV"}
        parts |= {name: rng.choice(["X", "Y", "Z[k]", "Z[J]", self.number(1)]) for name in "RS"}
        parts |= {"C": self.condition(0), "D": self.condition(0)}
        parts |= {name: rng.choice(INFORMATION) for name in "GH"} if self.level > 3 else {}
        law = rng.choice(LAWS[AREAS[self.level]])
        extent = self.range() + (f" if i != {self.index(())}" if rng.random() < 0.2 else "")
        used = [name for name in ("A", "B", "R", "S", "U", "V", "n", "x") if name in _names(law.replace("RANGE", "_"))]
        sides = [f"{name} {rng.choice(['> 0', '> 0', '>= 0', '>= 0', '!= 0', '>= 1', '<= 1'])}" for name in used]
        sides += [f"{a} <= {b}" for a, b in ("AB", "RS", "UV") if a in used and b in used]
        sides = [f"all({side} for i in range(M))" if side[0] in "UV" else side for side in sides if rng.random() < 0.6]
        sides += rng.sample(CONDITIONING, rng.randrange(3)) if self.level > 3 else []

        def filled(text: str) -> str:
            tree = ast.parse(text.replace("RANGE", extent))
            return ast.unparse(
                _Renamer({name: ast.parse(part, mode="eval").body for name, part in parts.items()}).visit(tree)
            )

        return filled(law), list(map(filled, sides))


class _Renamer(ast.NodeTransformer):
    """Replaces names with no regard for capture."""

    def __init__(self, table: dict[str, ast.expr]) -> None:
        self.table = table

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return self.table.get(node.id, node)


def _names(text: str) -> set[str]:
    return {node.id for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Name)}


def generated(rng: Random) -> Claim:
    grammar = Grammar(rng, rng.choice(AREAS))
    claim, given = grammar.law() if rng.random() < 0.6 else (grammar.condition(rng.choice([1, 2, 2, 3])), [])
    given += [grammar.condition(rng.choice([0, 1, 1, 2])) for _ in range(rng.choice([0, 0, 1, 1, 2]))]
    if grammar.level > 2 and rng.random() < 0.4:
        given.append(rng.choice(INDEPENDENCE))
    names = set().union(*map(_names, [claim, *given]))
    return {"let": {name: kind for name, kind in TYPES.items() if name in names}, "given": given, "claim": claim}


@cache
def _originals() -> list[Claim]:
    lines = (
        line
        for name in (*AREAS, "errata", "traps")
        for line in (FOLDER / f"{name}.jsonl").read_text("utf-8").splitlines()
    )
    return [claim for claim in map(json.loads, lines) if claim["truth"]]


def mutated(rng: Random) -> Claim:
    """A true benchmark claim with one or two slips. The result need not be well formed."""
    original = rng.choice(_originals())
    let, texts = dict(original.get("let", {})), [original["claim"], *original.get("given", ())]
    for _ in range(rng.choice([1, 1, 2])):
        luck = rng.random()
        if luck < 0.15 and len(texts) > 1:
            del texts[rng.randrange(1, len(texts))]
        elif luck < 0.27 and let:
            name = rng.choice(sorted(let))
            let[name] = _retyped(let[name], rng)
        else:
            position = rng.choice([0, rng.randrange(len(texts))])
            texts[position] = _slip(texts[position], rng)
    return {"let": let, "given": texts[1:], "claim": texts[0]}


def _retyped(kind: str, rng: Random) -> str:
    if kind.startswith("index"):
        return rng.choice([f"random {kind}", f"random {kind}", "int"])
    return kind.replace("real", "random") if kind.startswith("real") else kind.replace("int", "real")


def _slip(text: str, rng: Random) -> str:
    tree = ast.parse(text.strip(), mode="eval")
    called = [node.func for node in ast.walk(tree) if isinstance(node, ast.Call)]
    kept = called + [loop.target for loop in ast.walk(tree) if isinstance(loop, ast.comprehension)]
    kinds = (ast.Compare, ast.Constant, ast.BinOp, ast.BoolOp, ast.Call, ast.Subscript, ast.GeneratorExp, ast.Name)
    node = rng.choice([node for node in ast.walk(tree) if isinstance(node, kinds) and node not in kept])
    names = sorted(_names(text) - {function.id for function in called if isinstance(function, ast.Name)}) or ["x"]

    def written(*options: str) -> ast.expr:
        return ast.parse(rng.choice(options), mode="eval").body

    changed: Any = copy.copy(node)
    match node:
        case ast.Compare(ops=ops):
            changed.ops = list(ops)
            changed.ops[rng.randrange(len(ops))] = rng.choice([ast.Lt, ast.Gt, ast.LtE, ast.GtE, ast.Eq, ast.NotEq])()
        case ast.Constant(value=int(value) | float(value)):
            changed = written("0", f"{value} + 1", f"{value} - 1", f"{value}*0.99", f"{value}*1.01", f"-{value}")
        case ast.BinOp() if rng.random() < 0.6:
            changed.op = rng.choice([ast.Add, ast.Sub, ast.Mult, ast.Div])()
        case ast.BoolOp(op=operator):
            changed.op = ast.Or() if isinstance(operator, ast.And) else ast.And()
        case ast.Call(func=ast.Name("range"), args=[*_, last]):
            end = ast.unparse(last)
            changed = written(
                f"range({end} - 1)", f"range({end} + 1)", f"range(1, {end})", f"range({end}, 1)", "range(0)"
            )
        case ast.Call(func=ast.Name(name)) if name in _SWAPS:
            changed.func = ast.Name(rng.choice(_SWAPS[name]))
        case ast.GeneratorExp(generators=[first, *_]):
            changed = _Renamer({ast.unparse(first.target): ast.Name(rng.choice(names))}).visit(copy.deepcopy(node))
        case _:
            x, y = f"({ast.unparse(node)})", rng.choice(names)
            changed = written(
                y, f"{x}*{y}/{y}", f"{x} + 0*log({y})", f"sqrt({x})**2", f"exp(log({x}))", f"{x} + 1", f"-{x}"
            )

    class Replacer(ast.NodeTransformer):
        def visit(self, other: ast.AST) -> Any:
            return changed if other is node else self.generic_visit(other)

    return ast.unparse(Replacer().visit(tree))


_SWAPS = {
    "min": ["max"], "max": ["min", "sum"], "sum": ["max", "prod"], "prod": ["sum"], "all": ["any"], "any": ["all"],
    "E": ["Var", "abs"], "Var": ["E"], "abs": ["sqrt", "floor"], "sqrt": ["abs", "log"], "log": ["sqrt"],
    "exp": ["cosh"], "floor": ["ceil"], "ceil": ["floor"],
}  # fmt: skip


def random_array_claim(seed: int) -> Claim:
    """These are drawn apart too, as they need the prover's search."""
    claim, given = random_arrays.array_claim(Random(seed))
    names = set().union(*map(_names, [claim, *given]))
    return {
        "id": seed,
        "let": {n: t for n, t in random_arrays.TYPES.items() if n in names},
        "given": given,
        "claim": claim,
    }


def random_integral(seed: int) -> Claim:
    """These are drawn apart, as most need a second stage of the prover, and an enclosure."""
    claim, given = integral_claim(Random(seed))
    return {
        "id": seed,
        "let": {n: TYPES[n] for n in sorted(_names(claim) & {"n", "X"})},
        "given": given,
        "claim": claim,
    }


def random_claim(seed: int) -> Claim:
    rng = Random(seed)
    return {"id": seed, **(mutated(rng) if rng.random() < 0.25 else generated(rng))}
