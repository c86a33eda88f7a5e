"""The picture of a simulation: the excess risk on the left, and the chances on the right."""

from __future__ import annotations

from typing import Any

from derive.terms import InputError


def blank_figure() -> Any:
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise InputError("a plot needs matplotlib: install derive-bounds[plot]") from None
    return Figure(figsize=(9, 3.6), layout="constrained")


def figure(simulation: Any) -> Any:
    canvas, rows = blank_figure(), sorted(simulation.rows, key=lambda row: row.n)
    sizes = [row.n for row in rows]
    risk, chances = canvas.subplots(1, 2)
    canvas.suptitle(f"{simulation.selector}, under {simulation.law}", parse_math=False, wrap=True)

    risk.errorbar(sizes, [row.excess for row in rows], [row.excess_error for row in rows], marker="o", color="C0")
    risk.set(title="Mean excess risk", yscale="log" if all(row.excess > 0 for row in rows) else "linear")

    missed = [(1 - row.recovered.estimate, 1 - row.recovered.high, 1 - row.recovered.low) for row in rows]
    broken = [(row.broken.estimate, row.broken.low, row.broken.high) for row in rows]
    for label, colour, points in (("best index missed", "C1", missed), ("claim broken", "C3", broken)):
        estimates, lows, highs = zip(*points, strict=True)
        chances.plot(sizes, estimates, marker="o", color=colour, label=label)
        chances.fill_between(sizes, lows, highs, color=colour, alpha=0.2, linewidth=0)
    chances.axhline(simulation.alpha, color="C3", linestyle=":", label=f"allowed: {simulation.alpha:g}")
    chances.set(title=f"Chances, with {100 * simulation.confidence:g}% intervals", ylim=(-0.03, 1.03))
    chances.legend(frameon=False)

    for axes in (risk, chances):
        axes.set(xscale="log", xlabel="n")
        axes.grid(alpha=0.3)
    return canvas
