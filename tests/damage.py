"""Damaged versions of a statement: each has a weaker hypothesis, or a bolder claim."""

from dataclasses import replace

from derive.terms import RELATIONS, Bind, Num, Op

STRICT = {"le": "lt", "ge": "gt"}
LOOSE = {"lt": "le", "gt": "ge"}
FLIPPED = {"le": "ge", "ge": "le", "lt": "gt", "gt": "lt", "eq": "ne", "ne": "eq"}
RISING = {"add", "mul", "sqrt", "exp", "log", "min", "max", "E", "P", "and", "or"}


def of_hypotheses(statement):
    """Each version comes with the name of its hypothesis, and a description."""
    for name, hypothesis in statement.given.items():
        yield name, f"without {name}", replace(statement, given={k: v for k, v in statement.given.items() if k != name})
        for _, loose in _changes(hypothesis, -1):
            if _is_loosened(hypothesis, loose):
                yield name, f"{name} as {loose}", replace(statement, given={**statement.given, name: loose})


def of_claim(statement):
    for count, (words, claim) in enumerate(_changes(statement.claim, 1)):
        yield f"{count}: {words}", replace(statement, claim=claim)


def _is_loosened(before, after):
    return str(before).replace("=", "") == str(after).replace("=", "")


def _changes(term, sign):
    """Single changes that lower a number, or strengthen a condition, if `sign` is 1. They take factors as positive."""
    match term:
        case Num(value) if value:
            other = value / 2 if sign > 0 else value * 2
            yield f"{value} to {other}", Num(other)
        case Bind(name) if name != "independent":
            yield from ((words, replace(term, body=body)) for words, body in _changes(term.body, sign))
        case Op(name, args):
            if name in RELATIONS:
                for other in filter(None, ((STRICT if sign > 0 else LOOSE).get(name), FLIPPED[name])):
                    yield f"{RELATIONS[name]} to {RELATIONS[other]}", Op(other, args)
            for k, direction in enumerate(_directions(term)):
                for words, part in _changes(args[k], sign * direction) if direction else ():
                    yield words, Op(name, (*args[:k], part, *args[k + 1 :]))


def _directions(term):
    """For each argument: 1 if the term grows with it, -1 if it falls, and 0 to leave it alone."""
    if term.name in RISING:
        negative = term.name == "mul" and sum(isinstance(a, Op) and a.name == "neg" for a in term.args) % 2
        return [-1 if negative and not (isinstance(a, Op) and a.name == "neg") else 1 for a in term.args]
    table = {"le": (-1, 1), "lt": (-1, 1), "ge": (1, -1), "gt": (1, -1), "eq": (0, 1), "div": (1, -1), "pow": (1, 0)}
    return (table | {"neg": (-1,), "not": (-1,), "converges": (0, 1)}).get(term.name, ())
