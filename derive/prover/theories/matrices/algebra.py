"""The normal form of products of vectors and matrices, under the equations between them that are known.

An equation defines a name where it can, and otherwise rewrites its longest product. One that relates a matrix to its
transpose lets a factor be turned while matching. Each inverse brings its own equations. Of the products that differ
only in how their sums are nested, the first that is met stands for all, so that a term alone keeps its written form.
The rules are not completed, so two equal terms may keep different forms.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain

from derive.kernel import TRUTH, Fact, combine, cut, discharge, generalize, instantiate, weaken
from derive.kernel import operators as o
from derive.kernel.formulas import TRUE, both, conjuncts, disjuncts, eq, ge, negate, within
from derive.kernel.nodes import ONE, ZERO, Monomial, Node, Poly, as_poly
from derive.prover.core.context import NORMAL, Context, brought_here, in_order, opened, with_premises, with_proofs
from derive.prover.core.families import families
from derive.prover.core.normal_forms import Equal, simplify, solved_for
from derive.prover.core.plans import by_clearing
from derive.prover.core.rewriting import Rewriter, exact_quotient
from derive.prover.core.simplex import follows
from derive.prover.core.state import Memo
from derive.prover.core.structure import divide, is_closed, nodes_in, poly_of, quotient, root_of
from derive.prover.core.totals import MEAN, over, sum_outside
from derive.prover.theories.matrices.equations import (
    Equation,
    Rule,
    bodies,
    divided_forms,
    is_equation,
    is_guard,
    is_stated,
    oriented,
    symmetry_of,
    turn_of,
    weighted_rule,
    with_unit_weight,
)
from derive.prover.theories.matrices.networks import (
    COLUMN,
    LETTERS,
    PLACE,
    ROW,
    Match,
    Network,
    NetworkIndex,
    head,
    matches,
    network,
    placed,
    product_of,
    rank_one_update,
    reordered,
    summed,
    words,
)

MAX_DEPTH, SIDE_WORK = 40, 6_000
_PROVED: Memo[Node, Fact] = Memo()
_FAILED: Memo[tuple[Node, ...], bool] = Memo()
_VANISHING: Memo[Fact, Fact | None] = Memo()
_ALGEBRAS: Memo[tuple[Fact, ...], Algebra] = Memo()


def lasting(ctx: Context, goal: Node) -> Fact | None:
    """A side condition, such as that a matrix is definite. It is proved once, and tried once in each place."""
    if (fact := _PROVED.of(ctx.session).get(goal)) and (fact := brought_here(ctx, fact)):
        return fact
    if goal in ctx.known or goal is TRUE:
        return ctx.prove(goal)
    place = (goal, *[formula for formula in ctx.assumed if not goal.free.isdisjoint(formula.free)])
    if place in (failed := _FAILED.of(ctx.session)) or (lasting, goal) in ctx.session.active:
        return None
    fact = algebra_of(ctx).identity(ctx, goal)
    if not fact and not is_equation(goal):
        fact = ctx.session.once((lasting, goal), ctx.session.at_most, SIDE_WORK, ctx.child().prove, goal, NORMAL)
    if fact:
        _PROVED.of(ctx.session)[goal] = fact
    elif ctx.session.work < ctx.session.limit:
        failed[place] = True
    return fact


def with_side_conditions(ctx: Context, name: str, /, **values: Poly | Node) -> Fact | None:
    """The conclusion of a lemma whose premises are such side conditions."""
    return with_premises(ctx.instance(name, **values), partial(lasting, ctx))


def algebra_of(ctx: Context) -> Algebra:
    sources = tuple(fact for fact in ctx.universals if is_stated(fact) and is_equation(fact.formula))
    sources += tuple(filter(None, (_vanishing(ctx, fact) for fact in ctx.stated if fact.formula.height)))
    if sources not in (known := _ALGEBRAS.of(ctx.session)):
        known[sources] = Algebra()  # Its own side conditions use the rules that it has so far.
        try:
            known[sources].begin(ctx, sources)
        except BaseException:
            del known[sources]
            raise
    return known[sources]


def _vanishing(ctx: Context, fact: Fact) -> Fact | None:
    """That a vector is 0, where the fact says so of its norm."""
    p = fact.formula.args[0] if fact.formula.op in ("eq", "ge") else ZERO
    root = (p if p.terms and p.leading() > 0 and fact.formula.op == "eq" else -p).atom
    if not root or root.op != "sqrt" or not root.height:
        return None
    if fact not in (known := _VANISHING.of(ctx.session)):
        blank, body = ctx.emptied(), root.args[0]
        sizes: list[Poly] = []
        places: list[Node] = []
        while len(sizes) < 2 and not root_of(body) and (sums := [atom for atom in body.atoms() if atom.op == "sum"]):
            total, var = over(max(sums, key=lambda atom: atom.height)), ctx.session.fresh(integer=True)
            merged = total.merge(blank, body, var)
            body, sizes, places = merged.body if merged else ZERO, [*sizes, total.mass], [*places, var]
        known[fact] = None
        if sizes and (entry := root_of(body)):
            array = o.function(places[0], o.function(places[1], entry) if places[1:] else entry)
            values = {"m": sizes[0], "n": sizes[1], "MD": array} if sizes[1:] else {"n": sizes[0], "vx": array}
            instance = ctx.instance("zero_frobenius_norm" if sizes[1:] else "zero_norm", **values)
            known[fact] = with_proofs(blank, instance, follows(ge(-as_poly(root)), fact))
    return known[fact]


class Algebra:
    def __init__(self) -> None:
        self.stated: list[Equation] = []
        self.rules: list[Rule] = []
        self.mirrors: list[Rule] = []
        self.weighted: list[Rule] = []
        self.inverses: dict[tuple[Poly, Node], None] = {}
        self.standing: dict[tuple, list[Node]] = {}
        self.steps: dict[Node, Equal | None] = {}
        self.busy: set[Node] = set()
        self.doubts = 0  # How often a rule was passed over for want of a condition, which another context may have.

    def begin(self, ctx: Context, sources: Sequence[Fact]) -> None:
        found = [body for fact in sources for body in bodies(ctx, Equation(fact)) if body.fact.formula.op == "eq"]
        self.stated = sorted(found, key=turn_of)
        for equation in self.stated:
            self.learn(ctx, equation)

    def learn(self, ctx: Context, equation: Equation, first: bool = False) -> None:
        step = self.reduced(ctx.assuming(*equation.guards), equation.fact.formula.args[0])
        fact = with_unit_weight(ctx, step.applied_to(equation.fact), equation.variables)
        options = chain([fact], divided_forms(ctx, fact, equation.variables)) if fact.formula.op == "eq" else ()
        if rule := next(filter(None, (oriented(equation._replace(fact=each)) for each in options)), None):
            rules = self.mirrors if rule.turned else self.rules
            rules.insert(0 if first else len(rules), rule)
            if symmetry := symmetry_of(rule):
                self.learn(ctx, symmetry)
            self.steps = {atom: step for atom, step in self.steps.items() if self._is_untouched(rule, atom, step)}
        elif fact.formula.op == "eq" and (rule := weighted_rule(equation._replace(fact=fact))):
            self.weighted.append(rule)

    def _is_untouched(self, rule: Rule, atom: Node, step: Equal | None) -> bool:
        result = step.poly if step else as_poly(atom)
        return not {head(factor) for factor in rule.pattern.factors} <= set(map(head, nodes_in(result)))

    def touches(self, atom: Node) -> bool:
        """Whether some equation speaks of a family in the atom."""
        own = families(atom)
        return any(own & rule.equation.fact.formula.free for rule in (*self.rules, *self.mirrors))

    def reduced(self, ctx: Context, p: Poly) -> Equal:
        """The normal form of the sums and the entries among the terms."""
        count = len(self.rules)
        step = Rewriter(ctx, lambda atom: self.step(ctx, atom))(p)
        if len(self.rules) > count:  # An inverse has brought new rules on the way.
            step = step.then(Rewriter(ctx, lambda atom: self.step(ctx, atom)))
        fact = next(filter(None, (self._in_term(ctx, term) for term in step.poly.terms if self.weighted)), None)
        if not fact:
            return step
        return step.then(lambda q: self._without(ctx, q, *fact))

    def _without(self, ctx: Context, p: Poly, term: Monomial, fact: Fact) -> Equal:
        if not (step := solved_for(term, fact)):
            return Equal(p, TRUTH)
        c = p.terms[term]
        rest = Equal(p + (step.poly - poly_of(term)) * c, combine([(c, step.fact)]))
        return rest.then(lambda q: self.reduced(ctx, q))

    def _in_term(self, ctx: Context, term: Monomial) -> tuple[Monomial, Fact] | None:
        """An equation for the term, by a rule whose weight is among its factors."""
        for rule, atom in ((rule, atom) for rule in self.weighted for atom in term if atom.op == "sum"):
            if (others := quotient(term, (atom, *rule.weight))) is not None:
                for match in matches(rule.pattern, rule.free, net := network((atom,)), self._mirror):
                    fact = self._at(ctx, net.indices, rule, match)
                    if fact and (whole := self._rewritten(ctx, net, rule.pattern, match, fact, rule.weight)):
                        return term, combine([(poly_of(others), whole)])
        return None

    def step(self, ctx: Context, atom: Node) -> Fact | None:
        """An equation that gives the atom in normal form, unless it is."""
        if atom.op not in ("sum", "E", *LETTERS) or atom in self.busy or len(self.busy) > MAX_DEPTH:
            self.doubts += atom in self.busy
            return None
        if atom in self.steps and (not (before := self.steps[atom]) or (fact := brought_here(ctx, before.fact))):
            return fact if before else None
        doubts = self.doubts
        self.busy.add(atom)
        try:
            found = solved_for(atom, self._once(ctx, atom))
            found = found and found.then(lambda p: self.reduced(ctx, p))
        finally:
            self.busy.discard(atom)
        if doubts == self.doubts:
            self.steps[atom] = found
        return found.fact if found else None

    def _once(self, ctx: Context, atom: Node) -> Fact | None:
        ctx.session.spend(3)
        if atom.op == "E" and (fact := mean_inside(ctx, atom)):
            return fact
        net = network((atom,))
        if atom.op == "sum" and not net.factors:
            return self._guarded(ctx, (), ctx.instance("sum_count", a=atom.args[0], b=atom.args[1]))
        if fact := self._without_identity(ctx, net):
            return fact
        for factor in net.factors:
            if factor.op == "inverse_entry" and factor.args[1].free <= atom.free:
                self._meet_inverse(ctx, *factor.args[:2])
        for rule in self.rules:
            for match in matches(rule.pattern, rule.free, net, self._mirror):
                self.doubts += len(earlier := _earlier_times(rule, match))
                fact = (
                    self._at(ctx, net.indices, rule, match)
                    if all(_is_spoken_of(ctx, rule, t) for t in earlier)
                    else None
                )
                if fact and (whole := self._rewritten(ctx, net, rule.pattern, match, fact)):
                    return whole
        return (atom.op == "E" and self._at_each_outcome(ctx, atom)) or self._as_the_first(ctx, atom, net)

    def _at_each_outcome(self, ctx: Context, mean: Node) -> Fact | None:
        outcome, body = opened(ctx, mean.args[0])
        step = self.reduced(ctx, body) if self.touches(mean) else None
        return MEAN.lift_identity(ctx, outcome, step.fact) if step and step.fact is not TRUTH else None

    def _as_the_first(self, ctx: Context, atom: Node, net: Network) -> Fact | None:
        alike = self.standing.setdefault((atom.free, len(net.indices), *sorted(map(hash, map(head, net.factors)))), [])
        for other in alike:
            if other is atom:
                return None
            for match in matches(pattern := network((other,), "#p"), frozenset(), net, self._mirror):
                if fact := self._rewritten(ctx, net, pattern, match, TRUTH):
                    return fact
        alike.append(atom)
        return None

    def _without_identity(self, ctx: Context, net: Network) -> Fact | None:
        for factor in net.factors:
            gap = factor.args[0].args[0] if factor.op == "indicator" and factor.args[0].op == "eq" else ONE
            for index in reversed(net.indices):
                slope, rest = divide(gap, (index.var,))
                if slope.value in (1, -1) and index.var not in rest.free and rest.integer:
                    others = o.function(index.var, product_of([other for other in net.factors if other is not factor]))
                    outer = tuple(other for other in net.indices if other != index)
                    single = ctx.instance("sum_single", a=index.lo, b=index.hi, j=-rest * slope, f=others)
                    if fact := self._guarded(ctx, outer, single):
                        moved = reordered(ctx, net.indices, (*outer, index), product_of(net.factors))
                        return combine([(1, moved), (1, summed(ctx, outer, fact))])
        return None

    def _meet_inverse(self, ctx: Context, size: Poly, matrix: Node) -> None:
        if (size, matrix) in self.inverses or not is_closed(matrix):
            return
        self.inverses[size, matrix] = None
        try:
            if same := self._known_inverse(ctx, size, matrix):
                return self._adopt(same)
            if update := self._update_of_inverse(ctx, size, matrix):
                return self.learn(ctx, next(bodies(ctx, Equation(update))))
            inverse = ctx.instance("matrix_inverse", n=size, MA=matrix)
            turning = ctx.instance("inverse_symmetric", n=size, MA=matrix)
            guards = tuple(inverse.hypotheses) if inverse else ()
            proofs = [self.identity(ctx, h) for h in turning.hypotheses - set(guards)] if turning else []
            if turning and all(proofs):
                self.learn(ctx, next(bodies(ctx, Equation(cut(turning, *filter(None, proofs)), (), guards))))
            for equation in bodies(ctx, Equation(inverse, (), guards)) if inverse else ():
                if equation.fact.formula.op == "eq":
                    self.learn(ctx, equation, first=True)
            for equation in self.stated if inverse and not ctx.session.lemmas_before else ():
                self._learn_solved(ctx, equation, size, matrix)
        except BaseException:
            del self.inverses[size, matrix]
            raise

    def _known_inverse(self, ctx: Context, size: Poly, matrix: Node) -> Equation | None:
        """The inverse in simpler terms: that of an inverse, or of a multiple or the transpose of another matrix."""
        if ctx.session.lemmas_before:
            return None
        entry = normal_vector(ctx, size, o.apply(matrix, as_poly(PLACE), as_poly(COLUMN)), size)
        options = [atom.args[1] for atom in [entry.atom] if atom and atom.op == "inverse_entry"]
        identity = o.indicator(eq(as_poly(PLACE) - as_poly(COLUMN)))
        if (scale := exact_quotient(entry, identity)) and scale.terms and scale.free.isdisjoint((PLACE, COLUMN)):
            options.append(o.function(PLACE, o.function(COLUMN, identity * o.inverse(scale))))
        for other in (other for length, other in list(self.inverses) if length == size and other is not matrix):
            for places in ((PLACE, COLUMN), (COLUMN, PLACE)):
                scale = exact_quotient(
                    entry, normal_vector(ctx, size, o.apply(other, *map(as_poly, places)), size) or ONE
                )
                if scale and scale.terms and scale.free.isdisjoint(places):
                    inverse = o.BUILD["inverse_entry"](size, other, *map(as_poly, places)) * o.inverse(scale)
                    options.append(o.function(PLACE, o.function(COLUMN, inverse)))
        for option in options:
            instance = ctx.instance("right_inverse", n=size, MA=matrix, MB=option)
            premises = in_order(instance.hypotheses) if instance else []
            proofs = [
                ctx.known.get(h) or (self.identity(ctx, h, _up_to_numbers) if h.op == "all" else lasting(ctx, h))
                for h in premises
            ]
            if instance and all(proofs):
                return next(bodies(ctx, Equation(cut(instance, *filter(None, proofs)))))
        return None

    def _adopt(self, equation: Equation) -> None:
        """A rule for the entry that the equation gives on its left."""
        p = equation.fact.formula.args[0]
        entry = next(m for m, c in p.terms.items() if c == 1 and len(m) == 1 and m[0].op == "inverse_entry")
        self.rules.insert(0, Rule(equation, network(entry, "#p")))
        self.steps = {}

    def _learn_solved(self, ctx: Context, equation: Equation, size: Poly, matrix: Node) -> None:
        """An equation between vectors that has the matrix in front, multiplied by its inverse."""
        p, variables = equation.fact.formula.args[0], equation.variables
        for var in variables if families(matrix) <= p.free else ():
            old, new = NetworkIndex(var, ZERO, size), ctx.session.fresh(integer=True)
            if {guard for guard in equation.guards if var in guard.free} == {*conjuncts(old.inside)}:
                entry, moved = o.BUILD["inverse_entry"](size, matrix, as_poly(new), as_poly(var)), {var: as_poly(new)}
                product = Equation(
                    summed(ctx, [old], combine([(entry, equation.fact)])),
                    tuple(new if other is var else other for other in variables),
                    tuple(o.substitute(guard, moved) for guard in equation.guards),
                )
                left = self.reduced(ctx.assuming(*product.guards), product.fact.formula.args[0]).poly
                if any(atom.op == "at" and new in atom.free for atom in left.atoms()) and var not in matrix.free:
                    self.learn(ctx, product)

    def _update_of_inverse(self, ctx: Context, size: Poly, matrix: Node) -> Fact | None:
        """The formula of Sherman and Morrison, where the matrix before the update has an inverse that is in use."""
        if not (parts := rank_one_update(matrix)):
            return None
        is_named = o.apply(parts["MA"], as_poly(ROW), as_poly(COLUMN)).atom
        is_in_use = is_named or o.BUILD["det"](size, parts["MA"]).atom in ctx.atoms
        return with_side_conditions(ctx, "inverse_update", n=size, **parts) if is_in_use else None

    def identity(
        self, ctx: Context, goal: Node, way: Callable[[Context, Node], Fact | None] | None = None
    ) -> Fact | None:
        """An equation between vectors or matrices, if its sides have one normal form or `way` proves each entry."""
        if goal.op == "all":
            var, body = opened(ctx, goal.args[0])
            return (fact := self.identity(ctx, body, way)) and generalize(var, fact)
        if goal.op == "or" and len(main := [part for part in disjuncts(goal) if not is_guard(part)]) == 1:
            guards = both(*[negate(part) for part in goal.args if part not in main])
            return (fact := self.identity(ctx.assuming(guards), main[0], way)) and weaken(discharge(guards, fact), goal)
        if goal.op != "eq":
            return TRUTH if goal is TRUE else None
        if way:
            return way(ctx, goal)
        step = self.reduced(ctx, goal.args[0])
        return None if step.poly.terms else follows(goal, step.fact)

    def _mirror(self, factor: Node) -> Node | None:
        return found[1] if (found := self._turning(factor)) else None

    def _turning(self, factor: Node) -> tuple[Rule, Node, Match] | None:
        for rule in self.mirrors:
            if head(pattern := rule.pattern.factors[0]) == head(factor) and rule.turned:
                for places in placed(pattern, factor, rule.free, {}):
                    if (turned := o.substitute(as_poly(rule.turned), places).atom) and turned is not factor:
                        return rule, turned, Match(places, ())
        return None

    def _at(self, ctx: Context, indices: Sequence[NetworkIndex], rule: Rule, match: Match) -> Fact | None:
        values = {var: match.places[var] for var in rule.equation.variables}
        ctx.session.spend(10)
        return self._guarded(ctx, indices, instantiate(rule.equation.fact, values))

    def _guarded(self, ctx: Context, indices: Sequence[NetworkIndex], fact: Fact | None) -> Fact | None:
        """The fact from what is known here. That an index is in its range stays a hypothesis."""
        if fact is None:
            return None
        ranges = {part for index in indices for part in conjuncts(index.inside)}
        proofs = []
        for guard in in_order(fact.hypotheses - ranges):
            around = [index.inside for index in indices if index.var in guard.free]
            if guard in ctx.known or guard.height:
                proof = ctx.known.get(guard) or (None if around or guard.op != "ne" else ctx.prove(guard, NORMAL))
            else:
                proof = (ctx.assuming(*around) if around else ctx).prove(guard)
            if not proof:
                self.doubts += 1
                return None
            proofs += [proof] * (guard not in proof.hypotheses)
        return cut(fact, *proofs)

    def _rewritten(
        self, ctx: Context, net: Network, pattern: Network, match: Match, fact: Fact, weight: Monomial = ()
    ) -> Fact | None:
        """Turn the factors, take the pattern's sums innermost, and apply the fact there."""
        factors, turns = list(net.factors), []
        for place in (place for place, is_turned in match.taken if is_turned):
            if not (found := self._turning(factors[place])) or not (turn := self._at(ctx, net.indices, *found[::2])):
                return None
            turns.append((product_of(factors[:place] + factors[place + 1 :]), turn))
            factors[place] = found[1]
        own = {index.var: index for index in net.indices}
        inner = tuple(own[match.places[index.var].atom] for index in pattern.indices)  # type: ignore[index]
        outer, body = tuple(index for index in net.indices if index not in inner), product_of(factors)
        rest = product_of([factor for k, factor in enumerate(factors) if all(k != place for place, _ in match.taken)])
        ctx.session.spend(len(net.indices) ** 2)
        steps = [
            summed(ctx, net.indices, combine(turns)),
            reordered(ctx, net.indices, outer + inner, body),
            summed(ctx, outer, combine([(rest, fact)])),
        ]
        return combine(zip((poly_of(weight), poly_of(weight), 1), steps, strict=True))


def _up_to_numbers(ctx: Context, goal: Node) -> Fact | None:
    step = algebra_of(ctx).reduced(ctx, goal.args[0]).then(lambda p: simplify(ctx, p))
    fact = (
        by_clearing(ctx, eq(step.poly), NORMAL) if step.poly.terms and not step.poly.value else ctx.prove(eq(step.poly))
    )
    return fact and follows(goal, fact, step.fact)


def mean_inside(ctx: Context, atom: Node) -> Fact | None:
    """The mean of a product of vectors and matrices, as sums of the means of products of their entries."""
    return sum_outside(ctx, atom.args[0], among=MAX_DEPTH)


def _earlier_times(rule: Rule, match: Match) -> list[Poly]:
    """t - 1, where a rule for x[t + 1] is taken at x[t]."""
    shifted = any(isinstance(index, Poly) and len(index.terms) > 1 for f in rule.pattern.factors for index in f.args)
    return [value for var, value in match.places.items() if shifted and var in rule.free and value.terms.get((), 0) < 0]


def _is_spoken_of(ctx: Context, rule: Rule, index: Poly) -> bool:
    """Whether the goal or a hypothesis has the rule's family at this index."""
    return any(ctx.indices.get((factor.args[0], 0), {}).get(index) == 0 for factor in rule.pattern.factors)


def normal_vector(ctx: Context, size: Poly, vector: Poly, columns: Poly | None = None) -> Poly:
    """The entry at PLACE in normal form, or that of a matrix at PLACE and COLUMN. It comes with no proof."""
    ranges = [within(as_poly(var), ZERO, end) for var, end in ((PLACE, size), (COLUMN, columns)) if end]
    inner = ctx.cached(Context.assuming, *ranges) or ctx
    p = algebra_of(ctx).reduced(inner, vector).poly
    numbers = {word: simplify(ctx, weight).poly for word, weight in words(p).items()}
    return sum((poly_of(word) * weight for word, weight in numbers.items()), ZERO)


def entries_reduced(ctx: Context, sizes: Sequence[Poly], array: Node) -> tuple[Node, Fact] | None:
    """A vector or a matrix with its entries in normal form, unless they are, and the fact that it is the same."""
    inner, places, ranges = ctx, [], []
    for size in sizes:
        inner, var = inner.for_each(size * 0, size)
        places.append(as_poly(var))
        ranges.append(NetworkIndex(var, size * 0, size))
    step = algebra_of(ctx).reduced(inner, o.apply(array, *places))
    if step.fact is TRUTH or step.fact.formula is not eq(o.apply(array, *places) - step.poly):
        return None
    fact, reduced = step.fact, step.poly
    for index in reversed(ranges):
        fact, reduced = generalize(index.var, discharge(index.inside, fact)), o.function(index.var, reduced)  # type: ignore[assignment]
    return reduced, fact  # type: ignore[return-value]
