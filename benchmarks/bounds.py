"""Times the textbook derivations, proof included, against SymPy's unproved answer to the same question.

    python benchmarks/bounds.py [--commands]

Times are CPU seconds. With --commands, each derivation is a fresh `derive` process, so start-up counts too.
"""

import json
import resource
import runpy
import signal
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import sympy as sp

import derive
from derive.terms import free_symbols, parse

CASES = runpy.run_path(str(Path(__file__).parents[1] / "tests" / "bounds" / "derivations.py"))
split, TYPES = CASES["split"], CASES["TYPES"]
KINDS = {"minimize": ("MINIMA", "--over"), "solve": ("SOLUTIONS", "--for"), "bound": ("BOUNDS", "--using")}
PATIENCE, PEER_PATIENCE = 600, 5


def in_process(kind, expression, subject, given):
    start = time.process_time()
    arguments = (split(subject), split(given), TYPES) if kind == "bound" else (subject, split(given))
    verdict = getattr(derive, kind)(expression, *arguments, timeout=PATIENCE).verdict
    return verdict, time.process_time() - start


def as_command(kind, expression, subject, given):
    options = [(KINDS[kind][1], term) for term in split(subject)] + [("--given", fact) for fact in split(given)]
    options += [("--let", f"{name}: {declared}") for name, declared in TYPES.items() if kind == "bound"]
    words = [kind, expression, *(word for pair in options for word in pair), "--json", "--timeout", str(PATIENCE)]
    start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run([sys.executable, "-m", "derive", *words], capture_output=True)
    return json.loads(done.stdout)["verdict"], sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start


def peer(expression, subject):
    """SymPy's time to find a stationary point or a boundary, with every name positive. None if it finds none."""
    term = parse(expression, {})
    symbols = {symbol.name: sp.Symbol(symbol.name, positive=True) for symbol in free_symbols(term)}
    start = time.process_time()
    signal.setitimer(signal.ITIMER_VIRTUAL, PEER_PATIENCE)
    try:
        expr, x = derive.to_sympy(term, symbols.values()), symbols[subject]
        found = sp.solve(expr.lhs - expr.rhs if expr.is_Relational else expr.diff(x), x)
    except (NotImplementedError, TimeoutError):
        found = None
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return time.process_time() - start if found else None


def give_up(*_):
    raise TimeoutError


def main():
    signal.signal(signal.SIGVTALRM, give_up)
    run = as_command if "--commands" in sys.argv else in_process
    run("minimize", "x**2", "x", "True")
    for kind, (table, _) in KINDS.items():
        rows = {name: run(kind, *case[:3]) for name, case in CASES[table].items()}
        proved, slowest = sum(verdict == "proved" for verdict, _ in rows.values()), max(rows, key=lambda k: rows[k][1])
        line = f"{kind}: {proved} of {len(rows)} proved, median {median(seconds for _, seconds in rows.values()):.2f} s"
        line += f", slowest {rows[slowest][1]:.2f} s ({slowest}), {sum(s >= 2 for _, s in rows.values())} over 2 s"
        if kind != "bound" and run is in_process:
            ratios = [rows[name][1] / seconds for name, case in CASES[table].items() if (seconds := peer(*case[:2]))]
            line += f"; SymPy finds a root for {len(ratios)}, and the median ratio to it is {median(ratios):.1f}"
        print(line, flush=True)


if __name__ == "__main__":
    main()
