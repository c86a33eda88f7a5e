"""An outcome at which the almost sure facts that bear on some terms all hold."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain

from derive.kernel import Fact, assume
from derive.kernel import operators as o
from derive.kernel.formulas import TRUE, eq
from derive.kernel.meanings import OUTCOME, ROW, independence
from derive.kernel.nodes import ZERO, Node, Poly, as_poly, linear
from derive.prover.core.context import LINEAR, SIDE_WORK, Context, opened, with_proofs
from derive.prover.core.families import drawn_members, families, independent_families, members_in
from derive.prover.core.instances import instantiate_at, settle
from derive.prover.core.null_events import (
    Almost,
    as_random_set,
    concluded_almost,
    null,
    restated,
    stated_in,
    throughout,
)
from derive.prover.core.outcomes import event_of, null_event, states_an_event
from derive.prover.core.state import Flag
from derive.prover.core.structure import (
    closed_nodes,
    divide,
    has,
    has_draw,
    has_fixed_range,
    is_closed,
    is_conditional,
    nodes_in,
    nodes_of,
    parts,
    poly_of,
    short_range,
)
from derive.prover.theories.conditioning.agreement import dependences, is_determined, stated_dependence
from derive.prover.theories.conditioning.information import (
    Conditional,
    conditional,
    given,
    informations_in,
    is_finer,
    known_taken_out,
    length_of,
    listed,
    support,
    with_sources,
)
from derive.prover.theories.conditioning.normal_forms import INDEPENDENT_OF, keeps_its_law, needed_for, tower_parts

AT_AN_OUTCOME = Flag()
MAX_FINER = 2


class Usual:
    """`ctx` is about the outcome `var`. It assumes the events, and `closed` takes them away again."""

    def __init__(self, outer: Context, var: Node, term: Poly | Node) -> None:
        self.outer, self.var, self.term = outer, var, term = outer.child(), var, term
        outer.mention(term)
        settle(outer)
        instantiate_times(outer, term)
        _instantiate_parameters(outer, term)
        self._is_wide = any(map(_is_wide, outside_information(term)))
        self.hypotheses = [
            a for a in _distinct(self._stated(partial(null_event, var), states_an_event)) if _bears_on(a.event, term)
        ]
        stated = [g for almost in self.hypotheses for g in informations_in(almost.event)]
        self._in_sight = list(dict.fromkeys([*stated, *informations_in(term)]))
        self.informations = outermost_informations(term) or self._in_sight[:1]
        events = [
            *self.hypotheses,
            *self._about(outer, term),
            *self._about(outer, _companions(outer, var, term)),
            *self._stated(self._finite, _says_integrable),
        ]
        self.events = _distinct([*events, *(a for g in self.informations for a in self._given(g, events))])
        self.ctx = outer.only(lambda formula: not _is_null(outer, var, formula))
        self.ctx.bound = None
        AT_AN_OUTCOME.set(self.ctx)
        self.plain = list(self.ctx.known.values())
        for almost in self.events:
            self.ctx.add(assume(almost.event))
        self.ctx.assumed = outer.assumed  # Each outcome of a sample point is usual.
        self.equations = tuple(a.event for a in self.hypotheses if dependences(o.forall(var, a.event)))

    def closed(self, fact: Fact | None) -> Fact | None:
        return concluded_almost(self.outer, self.var, fact, self.events)

    def _stated(
        self, of_leaf: Callable[[Context, Fact], Iterable[Almost]], wanted: Callable[[Node], bool]
    ) -> Iterator[Almost]:
        for formula, fact in list(self.outer.known.items()):
            if (
                formula.op != "and"
                and wanted(formula)
                and (self._is_wide or formula.op != "all" or _is_a_recurrence(formula))
            ):
                yield from stated_in(self.outer, self.var, fact, of_leaf)

    def _finite(self, ctx: Context, fact: Fact) -> Iterator[Almost]:
        """What is integrable is almost surely so given anything."""
        if fact.formula.op != "integrable":
            return
        x = fact.formula.args[0]
        ends = {node.args[1] for node in outside_information(x) if node.op == "sum" and is_closed(node.args[1])}
        if ends <= {node.args[1] for node in nodes_in(self.term) if node.op == "sum"}:  # Else it is of another time.
            yield from (finite_given(ctx, self.var, x, g) for g in self.informations)

    def _given(self, information: Node, events: list[Almost]) -> Iterator[Almost]:
        """The hypotheses, given the information, that speak of something under a mean given it."""
        terms = [self.term, *(almost.event for almost in events)]
        under = {head for term in terms for head in _heads_under(term, information)}
        for formula in self.outer.known:
            if formula.op == "all" and not formula.args[0].args[0].integer and not under.isdisjoint(_heads(formula)):
                under |= _heads(formula) if not stated_dependence(formula) else set()
        for almost in self.hypotheses:
            is_of_all_times = almost.event.op == "all" and grows(almost.event) and grows(information)
            if not is_of_all_times and (_heads(almost.event) - {information}) & under:
                yield given_that(self.outer, self.var, information, almost)
                for atom in filter(is_conditional, almost.event.args[0].atoms() if almost.event.op == "eq" else ()):
                    if (mean := conditional(self.outer, atom.args[0])) and is_finer(
                        self.outer, mean.information, information
                    ):
                        yield from self._tower(self.outer, mean.variable, information, mean.information)

    def _about(self, ctx: Context, term: Poly | Node) -> Iterator[Almost]:
        """The events that say more of the term's conditional means."""
        if not has_draw(term):
            return
        if isinstance(term, Node) and term.op in ("E", "integrable"):
            if (mean := conditional(ctx, term.args[0])) and mean.outcome.atom is self.var:
                yield from self._of_mean(ctx, mean)
        elif isinstance(term, Node) and term.op in ("sum", "prod", "greatest"):
            if has_fixed_range(term, self.var):
                inner, index = ctx.for_each(*term.args[:2])
                for almost in self._about(inner, o.apply(term.args[-1], as_poly(index))):
                    yield throughout(ctx, self.var, index, term.args[0], term.args[1], almost)
        elif isinstance(term, Poly) or term.op != "function":
            yield from (almost for part in parts(term) for almost in self._about(ctx, part))

    def _of_mean(self, ctx: Context, mean: Conditional) -> Iterator[Almost]:
        if self.var in mean.body.free:
            return
        if mean.var not in (rest := known_taken_out(ctx, mean).poly).free:
            return
        for x in _unknown_parts(ctx, mean, rest):
            if ctx.session.within(SIDE_WORK, is_integrable, ctx, o.function(mean.var, x)):
                yield finite_given(ctx, self.var, o.function(mean.var, x), mean.information)
        yield from self._given_its_mean(ctx, mean)
        if dropped := list(self._independent(ctx, mean, rest)):
            yield from dropped
            return
        unknown = _unknown_parts(ctx, mean, rest)
        leaves = (leaf for part in unknown for leaf in support(ctx, part, mean.var) or ())
        known = [atom for atom in closed_nodes(rest, "E") if mean.var not in atom.free]
        compared = [leaf for leaf in leaves if any(families(leaf) <= atom.free for atom in known)]  # Centred by less.
        for body in dict.fromkeys(compared or [mean.body]):
            yield from self._with_less(ctx, mean._replace(body=body))
        towers = (self._towers(ctx, mean._replace(body=part)) for part in unknown)
        for variable, finer in chain.from_iterable(towers):
            yield from self._tower(ctx, variable, mean.information, finer)

    def _given_its_mean(self, ctx: Context, mean: Conditional) -> Iterator[Almost]:
        """What is given may name the mean given something else, and so be only almost surely a function of that."""
        known = o.apply(mean.information, as_poly(self.var))
        for other in (g for g in self._in_sight if g is not mean.information):
            gap = given(mean.variable, other, self.var) - known
            if any(almost.event in (eq(gap), eq(-gap)) for almost in self.hypotheses):
                event = eq(given(mean.variable, mean.information, self.var) - known)
                fact = ctx.rule("given_its_mean", LINEAR, X=mean.variable, Y=other, W=mean.information)
                yield from [Almost(event, partial(restated, ctx, self.var, event, fact))] if fact else []

    def _tower(self, ctx: Context, x: Node, information: Node, finer: Node) -> Iterator[Almost]:
        if fact := ctx.rule("given_tower", LINEAR, X=x, Y=information, W=finer):
            var = ctx.session.fresh()
            inside = o.function(var, given(x, finer, var))
            event = eq(given(inside, information, self.var) - given(x, information, self.var))
            yield Almost(event, partial(restated, ctx, self.var, event, fact))
            yield finite_given(ctx, self.var, inside, information)

    def _with_less(self, ctx: Context, mean: Conditional) -> Iterator[Almost]:
        """Given more than some other information in sight, where the surplus is independent of all that matters."""
        for less in self._in_sight if independent_families(ctx.known) else ():
            if not is_finer(ctx, mean.information, less) or not (surplus := _surplus(ctx, mean.information, less)):
                continue
            leaves = [
                leaf
                for f in (mean.variable, less)
                for leaf in support(ctx, o.apply(f, as_poly(mean.var)), mean.var) or ()
            ]
            for rest in _holding(ctx, listed(mean.var, leaves)) if leaves else ():
                place = ctx.session.fresh()
                parts = [
                    o.indicator(eq(as_poly(place) - k)) * o.apply(f, as_poly(mean.var))
                    for k, f in enumerate((rest, mean.information))
                ]
                z = o.function(place, o.function(mean.var, parts[0] + parts[1]))
                if fact := ctx.rule("given_less", LINEAR, X=mean.variable, Y=less, W=surplus, Z=z):
                    event = eq(given(mean.variable, mean.information, self.var) - given(mean.variable, less, self.var))
                    yield Almost(event, partial(restated, ctx, self.var, event, fact))
                    yield from self._of_mean(ctx, mean._replace(information=less))
                    return

    def _independent(self, ctx: Context, mean: Conditional, rest: Poly) -> Iterator[Almost]:
        if not any(has(formula, "independent") for formula in ctx.known):
            return
        seeded = o.expectation(o.function(mean.var, rest))
        bodies = [
            o.apply(a.args[0], as_poly(mean.var)) for a in seeded.atoms() if a.op == "E" and a not in nodes_in(rest)
        ]
        for x in dict.fromkeys(filter(None, (needed_for(ctx, mean, body) for body in bodies))):
            for candidate in _holding(ctx, x):
                if fact := ctx.cached(_kept_law, candidate, mean.information):
                    INDEPENDENT_OF.of(ctx.session).setdefault(mean.information, {})[candidate] = None
                    event = keeps_its_law(candidate, mean)
                    yield Almost(event, partial(restated, ctx, self.var, event, fact))
                    break

    def _towers(self, ctx: Context, mean: Conditional) -> Iterator[tuple[Node, Node]]:
        """(x, finer information) such that the mean is that of x, or of x given the finer information."""
        inner = [atom for atom in closed_nodes(mean.body, "E") if is_conditional(atom)]
        for atom in inner:
            nested = conditional(ctx, atom.args[0])
            if nested and nested.outcome.atom is mean.var and is_finer(ctx, nested.information, mean.information):
                weight, rest = divide(mean.body, (atom,))
                if not rest.terms and atom not in nodes_in(weight) and mean.var in weight.free:
                    yield o.function(mean.var, weight * o.apply(nested.variable, as_poly(mean.var))), nested.information
                yield nested.variable, nested.information
        if len(mean.body.terms) == 1 and mean.body.atom in inner:
            return
        finer = (g for g in self._in_sight if is_finer(ctx, g, mean.information))
        yield from ((mean.variable, g) for _, g in zip(range(MAX_FINER), finer, strict=False))


def _unknown_parts(ctx: Context, mean: Conditional, rest: Poly) -> list[Poly]:
    """What stays under means once the known factors are out. A part that is mixed with those stands as it was."""
    means = (atom for atom in o.expectation(o.function(mean.var, rest)).atoms() if atom not in nodes_in(rest))
    bodies = [o.apply(atom.args[0], as_poly(mean.var)) for atom in means if atom.op == "E"]
    present = {var for var in mean.outcome.free - mean.body.free if not var.args[2]}
    return list(
        dict.fromkeys(
            o.substitute(body, dict.fromkeys(present, as_poly(mean.var))) if mean.outcome.atom in present else mean.body
            for body in bodies
        )
    )


def _companions(ctx: Context, outcome: Node, term: Poly | Node) -> Poly:
    """Where two pasts are compared, the means given each of what is stated to be a function of independent rows."""
    informations = outermost_informations(term)
    if len(informations) < 2 or not (rows := independent_families(ctx.known)):
        return ZERO
    stated = (found for formula in ctx.known if (found := stated_dependence(formula)))
    others = [x for x, source in stated if families(source) <= rows and families(x).isdisjoint(term.free)]
    return linear((1, given(x, information, outcome)) for x in others[:2] for information in informations)


def _surplus(ctx: Context, more: Node, less: Node) -> Node | None:
    """The entries of a tuple, or the last one of a list, that the lesser information does not determine."""
    known = o.apply(more, as_poly(var := ctx.session.fresh())).atom
    if not known or known.op != "code":
        return None
    lo, hi, f = known.args
    entries = (o.apply(f, k) for k in short_range(lo, hi) or [hi - 1])
    new = [entry for entry in entries if not is_determined(ctx, o.function(var, entry), less)]
    return listed(var, new) if new else None


def _kept_law(ctx: Context, x: Node, information: Node) -> Fact | None:
    finer = (w for w in _holding(ctx, information) if ctx.prove(_independent(x, w)))
    return next(filter(None, (ctx.rule("given_independent", LINEAR, X=x, Y=information, W=w) for w in finer)), None)


def _independent(x: Node, y: Node) -> Node:
    parts = [o.indicator(eq(as_poly(ROW) - k)) * o.apply(f, as_poly(OUTCOME)) for k, f in enumerate((x, y))]
    return independence(ZERO, as_poly(2), ROW, parts[0] + parts[1])


def _holding(ctx: Context, x: Node) -> Iterator[Node]:
    """What x is a function of, and may be stated independent of something."""
    for source in with_sources(ctx, x):
        if families(source) <= independent_families(ctx.known):
            yield source
            yield from (row for row in rows_of(ctx) if row is not source and families(source) <= families(row))


def _bears_on(event: Node, term: Poly | Node) -> bool:
    """Not if it is about another time of a process: given other members, and of members that the term lacks."""
    informations = informations_in(event)
    growing = [families(g) for g in informations_in(term) if grows(g)]  # An early past has a fixed length.
    if not informations or any(
        g in informations_in(term) or not (grows(g) or families(g) in growing) for g in informations
    ):
        return True
    drawn = drawn_members(event)
    named = {atom.args[:-1] for atom in event.args[0].atoms() if atom.op == "at"} if event.op == "eq" else set()
    members = nodes_of(term, "at")
    is_a_name = families(event) - families(term)  # Not a step of the process itself.
    return any(m.args[:-1] in drawn or (is_a_name and m.args[:-1] in named and has_draw(m)) for m in members)


def grows(information: Node) -> bool:
    return any(node.op == "code" and node.args[1].value is None for node in nodes_in(information))


def _distinct(events: Iterable[Almost]) -> list[Almost]:
    return list({almost.event: almost for almost in events if almost.event is not TRUE}.values())


def instantiate_times(ctx: Context, term: Poly | Node) -> None:
    """Hypotheses given each past, at the past that the term is given."""
    lengths = list(filter(None, map(length_of, outermost_informations(term))))
    for universal in [fact for fact in ctx.universals if has_draw(fact.formula)] if lengths else ():
        var = universal.formula.args[0].args[0]
        ends = (length_of(node.args[0]) for node in nodes_in(universal.formula) if node.op == "draw")
        for shift in dict.fromkeys(end - as_poly(var) for end in ends if end and var in end.free):
            for length in lengths if var.integer and is_closed(shift) else ():
                instantiate_at(ctx, universal, length - shift)


def _instantiate_parameters(ctx: Context, term: Poly | Node) -> None:
    """Hypotheses for every value of a real parameter, at the values that the term suggests."""
    wanted = nodes_of(term, "exp")
    for universal in [fact for fact in ctx.universals if not fact.formula.args[0].args[0].integer]:
        var, body = opened(ctx, universal.formula.args[0])
        if not members_in(body, var):
            patterns = [node for node in nodes_in(body) if node.op == "exp" and var in node.free]
            rates = [_fixed_factors(node.args[0]) for node in wanted if patterns and families(node) & families(body)]
            for rate in dict.fromkeys(rate for found in rates for rate in found):
                instantiate_at(ctx, universal, rate)
    settle(ctx)


def _fixed_factors(p: Poly) -> list[Poly]:
    terms = ((m, c) for m, c in p.terms.items() if any(not is_closed(atom) for atom in m))
    return [poly_of(tuple(atom for atom in m if is_closed(atom) and not families(atom))) * c for m, c in terms]


def outermost_informations(term: Poly | Node) -> list[Node]:
    if isinstance(term, Node) and term.op in ("E", "integrable"):
        return list(filter(is_closed, _own_informations(term)))
    return list({g: None for part in parts(term) if has_draw(part) for g in outermost_informations(part)})


def rows_of(ctx: Context) -> list[Node]:
    """The variables and tuples that hypotheses list as independent."""
    rows = []
    for formula in [formula for formula in ctx.known if formula.op == "independent"]:
        lo, hi, f = formula.args
        for k in short_range(lo, hi) or ():
            column = ctx.session.fresh(integer=True)
            row = o.apply(f, k, as_poly(column), as_poly(column))
            rows += [row] if column not in row.free else []
    return rows


def is_integrable(ctx: Context, x: Node) -> Fact | None:
    return ctx.prove(o.integrable(x))


def finite_given(ctx: Context, outcome: Node, x: Node, information: Node) -> Almost:
    def proof() -> Fact | None:
        fact = with_proofs(ctx, ctx.instance("given_mean", X=x, Y=information), is_integrable(ctx, x))
        return restated(ctx, outcome, event, fact and tower_parts(fact)[2])

    event: Node = given(x, information, outcome, "integrable")  # type: ignore[assignment]
    return Almost(event, proof)


def outside_information(term: Poly | Node) -> Iterator[Node]:
    if isinstance(term, Node):
        yield term
    if isinstance(term, Poly) or term.op != "draw":
        yield from (node for part in parts(term) for node in outside_information(part))


def _is_wide(node: Node) -> bool:
    """Whether facts about every index may be needed, and not only those about the indices in sight."""
    random_index = node.op == "at" and any(families(index) for index in node.args[1:-1])
    return random_index or node.op in ("sum", "prod", "greatest", "all", "any")


def _is_a_recurrence(universal: Node) -> bool:
    """Of means that are all given the same, which can then be unrolled as plain ones are."""
    var = universal.args[0].args[0]
    members = {n.args[:2] for n in nodes_in(universal) if n.op == "at" and var in n.args[1].free and has_draw(n)}
    return not grows(universal) and len(members) > len({family for family, _ in members})


def _heads(term: Poly | Node) -> set[Node]:
    """The variables that stand outside every mean, and the information of the outermost conditional means."""
    if isinstance(term, Node) and term.op in ("E", "integrable"):
        return set(map(_shape_of, _own_informations(term)))
    own = {term.args[0]} if isinstance(term, Node) and term.op == "at" else set()
    return own.union(*map(_heads, parts(term)))


def _own_informations(mean: Node) -> list[Node]:
    return [n.args[0] for n in nodes_in(mean) if n.op == "draw" and n.args[2].atom is mean.args[0].args[0]][:1]


def _shape_of(information: Node) -> Node:
    """Information that varies with a bound index stands for any that is about the same variables."""
    return information if is_closed(information) else min(families(information), key=lambda var: var.key)


def _heads_under(term: Poly | Node, information: Node) -> set[Node]:
    means = (node for node in nodes_in(term) if node.op == "E" and _own_informations(node) == [information])
    bodies = [mean.args[0].args[1] for mean in means]
    nested = {g for body in bodies for g in _heads(body) if g.op == "function"}
    return set().union(*map(_heads, bodies), *map(families, nested))


def _says_integrable(formula: Node) -> bool:
    return has(formula, "integrable")


def _is_null(ctx: Context, outcome: Node, formula: Node) -> bool:
    if formula.op in ("all", "or", "and"):
        return has_draw(formula) and states_an_event(formula)
    return event_of(outcome, formula) is not None or (has_draw(formula) and formula.op != "integrable")


def given_that(ctx: Context, outcome: Node, information: Node, almost: Almost) -> Almost:
    """An almost sure event is almost surely so given anything."""
    seed = ctx.session.fresh()
    drawn = o.draw(information, o.apply(information, as_poly(outcome)), as_poly(seed))
    event = null(seed, o.substitute(almost.event, {outcome: drawn}))

    def proof() -> Fact | None:
        instance = ctx.instance("almost_given", A=as_random_set(ctx, outcome, almost.event), Y=information)
        return restated(ctx, outcome, event, with_proofs(ctx, instance, almost.proof()))

    return Almost(event, proof)
