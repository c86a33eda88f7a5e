"""Calls a user's selector on batches, and notices when it misbehaves."""

from __future__ import annotations

import contextlib
import inspect
import math
import operator
import os
import reprlib
import sysconfig
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from time import perf_counter, process_time
from typing import Any

import numpy as np

from derive.selectors.calls.clock import Clock
from derive.selectors.calls.silence import silenced
from derive.selectors.calls.watchdog import Stuck, watchdog
from derive.selectors.space import CaseBatch, Indices, LossSpace, Mask, is_small
from derive.terms import InputError

# A last resort that is told how many seconds a run of calls may take. The watchdog cannot stop code in C.
Guard = Callable[[float], contextlib.AbstractContextManager[Any]]
NO_ANSWER = -(2**62)
_PLAIN_INDICES = {int, np.int64, np.int32, np.intp}
_POSITIONAL = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)
_PRODUCT, _STANDARD_LIBRARY = Path(__file__).parents[2], Path(sysconfig.get_path("stdlib"))


def is_refit(function: Any) -> bool:
    """Whether `from_refit` made it."""
    return getattr(function, "is_refit", False) is True


def is_users_file(file: str) -> bool:
    path = Path(file)
    is_installed = file.startswith("<frozen") or {"site-packages", "dist-packages"} & set(path.parts)
    return bool(file) and not (is_installed or path.is_relative_to(_PRODUCT) or path.is_relative_to(_STANDARD_LIBRARY))


@dataclass(frozen=True)
class Defect:
    """Misbehaviour that needs no guarantee to be wrong."""

    kind: str
    message: str


@dataclass(frozen=True)
class Answers:
    """What the selector did on the cases that it had time for. `chosen` is `NO_ANSWER` where it gave no integer."""

    batch: CaseBatch
    chosen: Indices
    defects: dict[int, Defect]

    def __getitem__(self, which: slice) -> Answers:
        return Answers(self.batch[which], self.chosen[which], {})

    @property
    def valid(self) -> Mask:
        return (self.chosen >= 0) & (self.chosen < self.batch.M)


class TooSlow(Exception):
    """The selector needs more time or memory than there is for a matrix this large, which is no fault."""


class NeverReturned(Exception):
    def __init__(self, case: CaseBatch, defect: Defect) -> None:
        self.case, self.defect = case, defect


class Selector:
    """A function of `L`, and perhaps `pen` and `rng`. It gets copies, so that it cannot change the cases."""

    def __init__(
        self, function: Callable[..., Any], space: LossSpace, patience: float, clock: Clock, guard: Guard | None = None
    ) -> None:
        if not callable(function):
            raise InputError(f"a selector is a function, not {reprlib.repr(function)}")
        self.function, self.space, self.patience = function, space, patience
        self.name: str = getattr(function, "__name__", None) or getattr(function, "func", type(function)).__name__
        self.guard = guard or contextlib.nullcontext
        self.calls = 0
        self.clock = clock
        self.takes_pen, self.takes_rng, self.call = _signature(function, self.name)

    def beside(self, function: Callable[..., Any]) -> Selector:
        """Another selector, under the same guard."""
        return Selector(function, self.space, self.patience, self.clock, self.guard)

    @contextlib.contextmanager
    def guarded(self) -> Iterator[None]:
        """Silences the selector, which is called thousands of times, and stops it if it hangs."""
        with silenced(), np.errstate(all="ignore"), watchdog(self.overdue):
            yield

    def overdue(self) -> bool:
        started = self.clock.call_began
        return started is not None and perf_counter() - started > self.patience

    def answer(self, batch: CaseBatch, deadline: float = math.inf) -> Answers:
        """Runs the cases in order, at least one of them, until the deadline."""
        try:
            return self._answer(batch, deadline)
        except NeverReturned as hang:
            if self._is_only_slow(hang.case):
                raise TooSlow from None
            raise

    def _is_only_slow(self, case: CaseBatch) -> bool:
        """Whether it is also slow at half the size. A call that hangs is quick, up to the size where it begins to."""
        patience = self.patience
        self.patience /= 10
        try:
            while not is_small(case.n, case.M):
                rows, columns = (
                    size // 2 if size > small else size
                    for size, small in zip(case.L.shape[1:], self.space.small, strict=True)
                )
                case, began = case.rows(np.arange(rows)).columns(np.arange(columns)), process_time()
                with contextlib.suppress(NeverReturned):
                    self._answer(case, math.inf)
                    return process_time() - began > self.patience / 100
            return False
        finally:
            self.patience = patience

    def _answer(self, batch: CaseBatch, deadline: float) -> Answers:
        top, deadline = self.space.top, self.clock.real(deadline)
        L, pen = batch.shown(top), np.multiply(batch.pen, top, order="C")
        with self.guard(min(max(deadline - perf_counter(), 0), len(batch) * self.patience) + self.patience + 2):
            results = self.results(batch, L, pen, deadline)
        batch = batch if len(results) == len(batch) else batch[: len(results)]
        defects: dict[int, Defect] = {}
        if not _PLAIN_INDICES.issuperset(map(type, results)) or not 0 <= min(results) <= max(results) < batch.M:
            for k, result in enumerate(results):
                if isinstance(result, MemoryError) and not is_small(batch.n, batch.M):
                    raise TooSlow
                results[k], defect = _as_index(result, batch.M, is_refit(self.function))
                if defect:
                    defects[k] = defect
        original = batch.L if top == 1 and batch.failed is None else batch.shown(top)
        for name, seen, sent in (("L", L, original), ("pen", pen, batch.pen * top)):
            # By their bits, since NaN differs from itself.
            if (changed := seen[: len(batch)].view(np.int64) != sent.view(np.int64)).any():
                for k in np.flatnonzero(changed.reshape(len(batch), -1).any(axis=1)).tolist():
                    defects.setdefault(k, Defect("changed input", f"it wrote to its argument {name}"))
        return Answers(batch, np.array(results, dtype=np.int64), defects)

    def results(self, batch: CaseBatch, L: np.ndarray, pen: np.ndarray, deadline: float) -> list[Any]:
        """What each call returned or raised."""
        results: list[Any] = []
        call = self.call
        try:
            for arguments in zip(L, pen, batch.seeds.tolist(), strict=True):
                self.clock.call_began = now = perf_counter()
                if now > deadline and results:
                    break
                try:
                    results.append(call(*arguments))
                except (Exception, SystemExit) as error:
                    results.append(error)
        except Stuck as stuck:
            self.clock.call_began = None
            message = f"it was stopped after {self.patience:g} s{_place(stuck)}"
            raise NeverReturned(batch[[min(len(results), len(batch) - 1)]], Defect("no return", message)) from None
        finally:
            self.clock.call_began = None
            self.calls += len(results)
            self.clock.charge(len(results), len(results) * batch.n * batch.M)
        return results


def _signature(function: Callable[..., Any], name: str) -> tuple[bool, bool, Callable[[Any, Any, int], Any]]:
    """Whether the function takes penalties and a generator, and a way to call it with (L, pen, seed)."""
    try:
        signature = inspect.signature(function)
    except (TypeError, ValueError):
        return False, False, lambda L, pen, seed: function(L)
    others = list(signature.parameters.values())[1:]
    takes_rng = any(p.name == "rng" for p in others)
    required = [p for p in others[:1] if p.default is p.empty and p.kind in _POSITIONAL and p.name != "rng"]
    penalty = next(iter([p for p in others if p.name == "pen"] + required), None)
    in_order = penalty is not None and penalty is others[0] and penalty.kind in _POSITIONAL

    def arguments(L: Any, pen: Any, rng: Any) -> tuple[tuple[Any, ...], dict[str, Any]]:
        named = {"rng": rng} if takes_rng else {}
        return ((L, pen), named) if in_order else ((L,), named | ({"pen": pen} if penalty else {}))

    def call(L: Any, pen: Any, seed: int) -> Any:
        unnamed, named = arguments(L, pen, np.random.default_rng(seed) if takes_rng else None)
        return function(*unnamed, **named)

    try:
        unnamed, named = arguments(None, None, None)
        signature.bind(*unnamed, **named)
    except TypeError as error:
        raise InputError(f"{name} must take (L) or (L, pen), and may take rng: {error}") from None
    if named:
        return penalty is not None, takes_rng, call
    return in_order, False, (lambda L, pen, seed: function(L, pen)) if in_order else (lambda L, pen, seed: function(L))


def _as_index(result: Any, M: int, for_scikit_learn: bool) -> tuple[int, Defect | None]:
    if isinstance(result, BaseException):
        return NO_ANSWER, Defect("crash", f"{type(result).__name__}: {str(result)[:200]}{_place(result)}")
    if isinstance(result, float | np.floating) and math.isnan(result):
        return NO_ANSWER, Defect("nan", "it returned NaN")
    if for_scikit_learn and not isinstance(result, Integral):
        refusal = 'scikit-learn raises "best_index_ returned is not an integer"'
        return NO_ANSWER, Defect("not an integer", f"it returned {reprlib.repr(result)}, and {refusal}")
    try:
        index = None if isinstance(result, bool) else operator.index(result)
    except TypeError:
        index = None
    if index is None:
        return NO_ANSWER, Defect("not an integer", f"it returned {reprlib.repr(result)}")
    if 0 <= index < M:
        return index, None
    defect = Defect("out of range", f"it returned {reprlib.repr(index)}, and the columns are 0 to {M - 1}")
    return index if abs(index) < 2**31 else NO_ANSWER, defect


def _place(error: BaseException) -> str:
    """The innermost line of the user's own code. For a selector from a library, that of its own file."""
    frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    outside = [frame for frame in frames if not Path(frame[0]).is_relative_to(_PRODUCT)]
    own = [frame for frame in outside if is_users_file(frame[0])] or [f for f in outside if f[0] == outside[0][0]]
    return f" at {os.path.basename(own[-1][0])}:{own[-1][1]}" if own else ""
