"""Words for processes. Each abbreviates a condition on the filtration that some families generate."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from derive.terms.conditioning import as_value
from derive.terms.errors import InputError
from derive.terms.tree import INT, ONE, TRUE, ZERO, Bind, Sym, Term, conjunction, indicator, op, sort_of
from derive.terms.variables import free_symbols, fresh_name


class _Filtration:
    """What the families have shown by each time. Time is their first index."""

    def __init__(self, word: str, subject: Term, sources: Sequence[Term]) -> None:
        self.word, self.subject = word, subject
        self.sources = [self.family(source) for source in sources or [subject]]
        self._taken = {symbol.name for symbol in free_symbols(subject, *sources)}
        self.t = self.index("t")

    def index(self, name: str) -> Sym:
        self._taken.add(name := fresh_name(name, self._taken))
        return Sym(name, INT)

    def family(self, term: Term) -> Sym:
        if not isinstance(term, Sym) or not term.type.shape or term.type.shape[0] == "reals":
            raise InputError(f"{self.word} needs a family with time as its first index, and {term} is none")
        return term

    def at(self, family: Sym, *known: Term) -> Term:
        """The member, or the row, at these first indices."""
        if len(known) == len(family.type.shape):
            return op("at", family, *known)
        if isinstance(size := family.type.shape[len(known)], str):
            raise InputError(f"{self.word} needs {family} to have finitely many values at each time")
        k = self.index("k")
        return as_value(Bind("generator", k, ZERO, size, TRUE, self.at(family, *known, k)))

    def member(self, time: Term) -> Term:
        return self.at(self.family(self.subject), time)

    def before(self, time: Term) -> Term:
        s = self.index("s")
        return Bind("generator", s, ZERO, time, TRUE, as_value(*(self.at(source, s) for source in self.sources)))

    def always(self, condition: Term, family: Term, but_last: bool = False) -> Term:
        size = self.family(family).type.shape[0]
        end = None if isinstance(size, str) else op("add", size, op("neg", ONE)) if but_last else size
        return Bind("all", self.t, ZERO, end, TRUE, condition)

    @property
    def following(self) -> Term:
        return op("add", self.t, ONE)


def _adapted(process: _Filtration) -> Term:
    known = op("determined", process.member(process.t), process.before(process.following))
    return process.always(known, process.subject)


def _predictable(process: _Filtration) -> Term:
    return process.always(op("determined", process.member(process.t), process.before(process.t)), process.subject)


def _and_adapted(process: _Filtration, condition: Term) -> Term:
    if len(process.family(process.subject).type.shape) > 1:
        raise InputError(f"{process.word} takes a family with one index, and {process.subject} has more")
    return condition if process.subject in process.sources else conjunction(_adapted(process), condition)


def _martingale(relation: str, process: _Filtration) -> Term:
    forecast = op("E_given", process.member(process.following), process.before(process.following))
    step = op(relation, forecast, process.member(process.t))
    return _and_adapted(process, process.always(step, process.subject, but_last=True))


def _differences(process: _Filtration) -> Term:
    centred = op("eq", op("E_given", process.member(process.t), process.before(process.t)), ZERO)
    return _and_adapted(process, process.always(centred, process.subject))


def _stopping_time(process: _Filtration) -> Term:
    if sort_of(process.subject) != "number":
        raise InputError(f"stopping_time takes a time first, as in stopping_time(tau, to={process.subject})")
    stopped = indicator(op("le", process.subject, process.t))
    return process.always(op("determined", stopped, process.before(process.following)), process.sources[0])


def _exchangeable(process: _Filtration) -> Term:
    """Swaps of two members generate every order."""
    family = process.family(process.subject)
    if isinstance(size := family.type.shape[0], str) or process.sources != [family]:
        raise InputError("exchangeable takes one family of finite size")
    i, j, k = map(process.index, "ijk")
    place = op("if", op("eq", k, i), j, op("if", op("eq", k, j), i, k))
    swapped = as_value(Bind("generator", k, ZERO, size, TRUE, process.at(family, place)))
    same = op("identical", as_value(family), swapped)
    return Bind("all", i, ZERO, size, TRUE, Bind("all", j, ZERO, size, TRUE, same))


PROCESSES: dict[str, Callable[[_Filtration], Term]] = {
    "adapted": _adapted,
    "predictable": _predictable,
    "martingale": partial(_martingale, "eq"),
    "supermartingale": partial(_martingale, "le"),
    "submartingale": partial(_martingale, "ge"),
    "martingale_differences": _differences,
    "stopping_time": _stopping_time,
    "exchangeable": _exchangeable,
}


def process_condition(word: str, subject: Term, *sources: Term) -> Term:
    """`word(subject, to=sources)`. With no sources, the filtration is the subject's own."""
    if not sources and word in ("adapted", "predictable", "stopping_time"):
        raise InputError(f"{word} needs the families that are seen, as in {word}({subject}, to=X)")
    return PROCESSES[word](_Filtration(word, subject, sources))
