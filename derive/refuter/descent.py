"""Random descent on a tape's score: first until the hypotheses are met, then on the slack of the claim."""

from __future__ import annotations

from math import inf

from derive.refuter.ground.tape import FOUND, Tape
from derive.refuter.sampling import Sampler


def descend(
    tape: Tape, sampler: Sampler, raw: list[float], steps: int, target: float = FOUND
) -> tuple[float, list[float]]:
    """The best score and raw numbers reached. Stops at `target`, or early when progress has stalled."""
    score = tape.run(raw)
    values = tape.values()
    patience = 30 + 12 * len(tape.free)
    reach, stalled = 0.3, 0
    stride: list[tuple[int, float]] = []
    for _ in range(steps):
        if score <= target or stalled > patience or not tape.free:
            break
        local = not stride and sampler.rng.random() < 0.5
        moves = [(k, values[k] + step) for k, step in stride] or random_moves(
            tape, sampler, values, reach if local else 0
        )
        trial = raw.copy()
        for position, value in moves:
            trial[position] = value
        found = tape.run(trial)
        stalled = 0 if score - found > 1e-3 * abs(score % 10) else stalled + 1
        if local and found != score:
            reach = min(1.0, reach * 2) if found < score else max(1e-7, reach * 0.85)
        stride = []
        if found <= score < inf or found < score:
            before, values = values, tape.values()
            if found < score:
                # A step that helped is tried again, twice as long.
                stride = [(k, 2 * (values[k] - before[k])) for k, x in moves if abs(x) < 1e12]
            score, raw = found, trial
    return score, raw


def random_moves(tape: Tape, sampler: Sampler, values: list[float], reach: float) -> list[tuple[int, float]]:
    """New raw numbers for some of the unknowns: within `reach` of their size, or else by a jump."""
    rng, free = sampler.rng, tape.free
    random = rng.random
    one = free[int(random() * len(free))]
    group = sampler.groups[tape.unknowns[one].name]
    luck = random()

    def near(position: int, share: float) -> tuple[int, float]:
        x = values[position]
        size = abs(x) if x and random() < 0.8 else abs(x) + (abs(values[int(random() * len(values))]) or 1)
        step = rng.gauss(0, share * size)
        return position, x + step + (tape.unknowns[position].whole and (0.6 if step > 0 else -0.6))

    if reach:
        others = free if luck < 0.2 else [free[int(random() * len(free))]] if luck < 0.5 else []
        return [near(position, reach) for position in {one, *others}]
    if luck < 0.2:
        return [near(one, 10 ** (0.5 - 2 * random()))]
    if luck < 0.4:
        return [(one, sampler.number())]
    if luck < 0.55 and tape.plan.limits.get(tape.unknowns[one].node):
        edge = rng.choice((inf, -inf))
        return [(position, edge) for position in (group if luck < 0.43 else [one])]
    if luck < 0.7:
        return [(one, rng.choice((0.0, -values[one], rng.choice(values), rng.choice(values))))]
    if luck < 0.78:
        other = rng.choice(group)
        return [(one, values[other]), (other, values[one])]
    if luck < 0.82:
        return [(position, values[one]) for position in group]
    factor = 10 ** rng.gauss(0, 0.4)
    scaled = group if luck < 0.94 else [k for k in free if tape.unknowns[k].role != "weight" and random() < 0.8]
    return [(position, values[position] * factor) for position in scaled]
