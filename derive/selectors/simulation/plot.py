"""The picture of a simulation: the excess risk on the left, and the chances or the claim's means to its right."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from derive.selectors.simulation.rows import SizeResult
from derive.terms import InputError


def blank_figure(panels: int = 2) -> Any:
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise InputError("a plot needs matplotlib: install derive-bounds[plot]") from None
    return Figure(figsize=(1 + 4 * panels, 3.6), layout="constrained")


def figure(results: Mapping[str, Sequence[SizeResult]], law: str, alpha: float, confidence: float) -> Any:
    """One selector's two chances share a panel. Several selectors have a colour each, and a panel for each chance."""
    curves = {name: sorted(rows, key=lambda row: row.n) for name, rows in results.items()}
    first, is_alone = next(iter(curves.values())), len(curves) == 1
    is_shared, intervals = is_alone and first[0].broken is not None, f"with {100 * confidence:g}% intervals"
    canvas = blank_figure(3 - is_shared)
    risk, missed, *others = panels = canvas.subplots(1, 3 - is_shared)
    claim = others[0] if others else missed
    canvas.suptitle(f"{', '.join(curves)}, under {law}", parse_math=False, wrap=True)

    for k, (name, rows) in enumerate(curves.items()):
        sizes, colours = [row.n for row in rows], ("C0", "C1", "C3") if is_alone else (f"C{k}",) * 3
        excess = [row.excess for row in rows], [row.excess_error for row in rows]
        risk.errorbar(sizes, *excess, marker="o", color=colours[0], label=name)
        points = [(1 - row.recovered.estimate, 1 - row.recovered.high, 1 - row.recovered.low) for row in rows]
        _band(missed, sizes, points, colours[1], "best index missed" if is_shared else None)
        shown = [row.broken or next(iter(row.means), None) for row in rows]
        if all(shown):
            _band(
                claim,
                sizes,
                [(s.estimate, s.low, s.high) for s in shown if s],
                colours[2],
                "claim broken" if is_shared else None,
            )

    risk.set(
        title="Mean excess risk",
        yscale="log" if all(r.excess > 0 for rows in curves.values() for r in rows) else "linear",
    )
    missed.set(title=f"{'Chances' if is_shared else 'Best index missed'}, {intervals}", ylim=(-0.03, 1.03))
    if first[0].broken:
        claim.axhline(alpha, color="C3" if is_alone else "grey", linestyle=":", label=f"allowed: {alpha:g}")
        claim.set(title=missed.get_title() if is_shared else "Claim broken", ylim=(-0.03, 1.03))
    elif first[0].means:
        claim.set_title(first[0].means[0].term, parse_math=False, wrap=True, fontsize="medium")
        if bounds := [(row.n, side) for row in first if (side := row.other_side) is not None]:
            claim.plot(*zip(*bounds, strict=True), color="grey", linestyle=":", label="the claim's bound")
    for axes in panels:
        axes.set(xscale="log", xlabel="n")
        if len(first) <= 8:
            axes.set_xticks([row.n for row in first], [str(row.n) for row in first])
            axes.set_xticks([], minor=True)
        axes.grid(alpha=0.3)
        if axes.get_legend_handles_labels()[0] and not (axes is risk and is_alone):
            for text in axes.legend(frameon=False).get_texts():
                text.set_parse_math(False)
    return canvas


def _band(
    axes: Any, sizes: list[int], points: list[tuple[float, float, float]], colour: str, label: str | None
) -> None:
    estimates, lows, highs = zip(*points, strict=True)
    axes.plot(sizes, estimates, marker="o", color=colour, label=label)
    axes.fill_between(sizes, lows, highs, color=colour, alpha=0.2, linewidth=0)
