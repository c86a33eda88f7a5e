"""How the time to check a proof grows with its length: 1,000 steps, as a ratio to 100."""

from __future__ import annotations

from collections.abc import Callable
from time import process_time

from derive import Theorem, chain, have


def links(count: int, reasons: bool) -> Theorem:
    steps = chain("x0")
    for k in range(count):
        steps = steps.le(f"x{k + 1}", by=f"h{k}" if reasons else None)
    return Theorem(
        "t", given={f"h{k}": f"x{k} <= x{k + 1}" for k in range(count)}, claim=f"x0 <= x{count}", proof=steps
    )


def claims(count: int) -> Theorem:
    steps = [have(f"a[{k + 1}] >= {k + 1}") for k in range(count)]
    given = {"start": "a[0] >= 0", "rule": "all(a[k + 1] >= a[k] + 1 for k in naturals)"}
    return Theorem("t", let={"a": "real[naturals]"}, given=given, claim=f"a[{count}] >= {count}", proof=steps)


SHAPES: dict[str, Callable[[int], Theorem]] = {
    "a chain with reasons": lambda count: links(count, True),
    "a chain without": lambda count: links(count, False),
    "intermediate claims": claims,
}


def seconds(make: Callable[[int], Theorem], count: int) -> float:
    start = process_time()
    if not (result := make(count).check(timeout=600)):
        raise SystemExit(str(result))
    return process_time() - start


if __name__ == "__main__":
    for shape, make in SHAPES.items():
        _, short, long = (seconds(make, count) for count in (50, 100, 1000))
        print(f"{shape}: {short:.3f} s and {long:.3f} s, ratio {long / short:.1f}", flush=True)
