"""Z3's verdict on a claim in plain numbers and arithmetic, read from its text with none of the product's code."""

from __future__ import annotations

import ast
import operator
from fractions import Fraction
from functools import reduce
from typing import Any

import z3

WORK = 200_000
_ARITHMETIC = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}
_RELATIONS = {
    ast.Lt: operator.lt, ast.LtE: operator.le, ast.Eq: operator.eq,
    ast.NotEq: operator.ne, ast.GtE: operator.ge, ast.Gt: operator.gt,
}  # fmt: skip


class _NotPolynomial(Exception):
    pass


def is_true(claim: dict[str, Any]) -> bool | None:
    """None if the claim is of another kind, or Z3 cannot tell."""
    let = claim.get("let", {})
    if not set(let.values()) <= {"real", "int"}:
        return None
    solver = z3.Solver()
    solver.set("rlimit", WORK, "timeout", 2000)
    try:
        *given, conclusion = (
            z3.And(*_read(ast.parse(text.strip(), mode="eval").body, let))
            for text in (*claim.get("given", ()), claim["claim"])
        )
    except (_NotPolynomial, z3.Z3Exception):
        return None
    answer = solver.check(*given, z3.Not(conclusion))
    return None if answer == z3.unknown else answer == z3.unsat


def _read(node: ast.expr, let: dict[str, str]) -> tuple[Any, Any]:
    """The value, and the condition under which there is one."""
    match node:
        case ast.Constant(value=number):
            return z3.RealVal(str(Fraction(repr(number)))), True
        case ast.Name(id=name) if name != "pi":
            return z3.ToReal(z3.Int(name)) if let.get(name) == "int" else z3.Real(name), True
        case ast.UnaryOp(ast.USub() | ast.Not() as sign, operand):
            x, defined = _read(operand, let)
            return z3.Not(x) if isinstance(sign, ast.Not) else -x, defined
        case ast.BinOp(base, ast.Pow(), ast.Constant(value=int(times))) if times < 9:
            x, defined = _read(base, let)
            return reduce(operator.mul, [x] * times, z3.RealVal(1)), defined
        case ast.BinOp(base, ast.Pow(), ast.UnaryOp(ast.USub(), exponent)):
            return _read(ast.BinOp(ast.Constant(1), ast.Div(), ast.BinOp(base, ast.Pow(), exponent)), let)
        case ast.BinOp(left, sign, right) if type(sign) in _ARITHMETIC:
            (x, has_x), (y, has_y) = _read(left, let), _read(right, let)
            return _ARITHMETIC[type(sign)](x, y), z3.And(has_x, has_y, y != 0 if isinstance(sign, ast.Div) else True)
        case ast.Call(ast.Name("abs"), [x]):
            return _read(ast.Call(ast.Name("max"), [x, ast.UnaryOp(ast.USub(), x)], []), let)
        case ast.Call(ast.Name("min" | "max" as name), [_, _, *_] as arguments):
            values, conditions = zip(*(_read(argument, let) for argument in arguments), strict=True)
            return reduce(lambda x, y: z3.If(x <= y if name == "min" else x >= y, x, y), values), z3.And(*conditions)
        case ast.IfExp(test, then, otherwise):
            (c, has_c), (x, has_x), (y, has_y) = (_read(part, let) for part in (test, then, otherwise))
            return z3.If(c, x, y), z3.And(has_c, z3.If(c, has_x, has_y))
        case ast.Compare(left, [relation], [right]) if type(relation) in _RELATIONS:
            (x, has_x), (y, has_y) = _read(left, let), _read(right, let)
            return _RELATIONS[type(relation)](x, y), z3.And(has_x, has_y)
        case ast.Compare(left, [first, second, *relations], [middle, *rest]):
            links = [ast.Compare(left, [first], [middle]), ast.Compare(middle, [second, *relations], rest)]
            return _read(ast.BoolOp(ast.And(), list(links)), let)
        case ast.BoolOp(joint, [first, *rest]):
            (p, has_p), (q, has_q) = _read(first, let), _read(ast.BoolOp(joint, rest) if rest[1:] else rest[0], let)
            if isinstance(joint, ast.And):
                return z3.And(p, q), z3.And(has_p, z3.Implies(p, has_q))
            return z3.Or(p, q), z3.And(has_p, z3.Or(p, has_q))
    raise _NotPolynomial
