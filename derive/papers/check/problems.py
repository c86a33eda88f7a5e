"""Puts a step together with the facts that bear on it, as statements for the prover and the refuter."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from derive.papers.check import conditions, outcomes
from derive.papers.check.customs import customary
from derive.papers.check.instances import at_witnesses, instances, with_points_by_name
from derive.papers.check.sizes import with_own_sizes
from derive.papers.check.spelling import spelled
from derive.papers.math.constancy import is_mark
from derive.papers.math.items import walk
from derive.papers.math.names import (
    AT_OUTCOME,
    DRAWN,
    HOLE,
    about,
    root_of,
)
from derive.papers.math.syntax import free_names, nodes
from derive.papers.math.values import DIMENSION, equal
from derive.papers.prose.facts import PaperFact, PaperStep, derivatives, signed_names, whole_names
from derive.papers.prose.guesses import at_other_values, by_name, differentiated, for_every_index, within_ranges
from derive.papers.prose.readings import Definition, Reading, TermReader, with_gradient
from derive.papers.prose.wording import INDEPENDENCE
from derive.terms import (
    TRUE,
    Bind,
    InputError,
    Op,
    Statement,
    Sym,
    Term,
    children,
    conjunction,
    free_symbols,
    num,
    op,
    substitute,
    subterms,
)
from derive.terms.tree import indexed
from derive.terms.variables import ArraysAt, Replacement

MAX_FACTS, MAX_FACTS_IF_COMPLETE, MAX_UNFOLDED = 8, 40, 600
FEW_FACTS = 2
# A fact within this many formulas of its step, and in its block, is near it.
NEAR = 4
FACT, CONDITION = "fact ", "condition "


@dataclass(frozen=True)
class Version:
    """One way to put a step. Hypotheses are named `fact N`, `condition N` or `notation N`."""

    statement: Statement
    # The definitions that were unfolded, each after the name of the hypothesis that held it, or "" for the claim.
    unfolded: tuple[tuple[str, str], ...] = ()

    def behind(self, used: Collection[str]) -> list[str]:
        """The facts and conditions that a proof from these hypotheses rests on."""
        names = [name.split("/")[0] for name in used]
        return list(dict.fromkeys([*(name for place, name in self.unfolded if place in ("", *names)), *names]))

    def without(self, names: Collection[str]) -> Version:
        given = {name: term for name, term in self.statement.given.items() if name.split("/")[0] not in names}
        return replace(self, statement=Statement(self.statement.claim, given))

    def named(self, condition: Term | None) -> list[str]:
        return [name for name in self.conditions if self.statement.given[name] == condition]

    def alike(self, condition: Term) -> list[str]:
        """A symbol that is random in one version may be fixed in another, so the condition is found by its words."""
        words = spelled(conditions.weakened(condition))
        given = self.statement.given
        alike = [name for name in self.conditions if spelled(conditions.weakened(given[name])) == words]
        return self.named(condition) or alike

    @property
    def conditions(self) -> list[str]:
        return [name for name in self.statement.given if name.startswith(CONDITION)]


@dataclass(frozen=True)
class StepProblem:
    """`versions` run from the bare step to the one with all its facts and its definitions unfolded."""

    versions: tuple[Version, ...]
    # The version whose counterexamples refute the step as the author means it, if its facts are complete.
    complete: Version | None
    # Values for opaque parts mean something only if the step treats those parts as mere numbers.
    refutable: bool
    # The facts' names, with the first to be given up first.
    doubts: tuple[str, ...]
    # Why the facts are not complete, where the author says that they are.
    gap: str | None = None
    in_short_paper: bool = False
    # Conventions differ on `0^0` and its kin, so only the author's word makes it a fault that a side is undefined.
    said_complete: bool = False
    # The step with a probable slip undone, to be decided if this one is not verified.
    mended: StepProblem | None = None
    # The text appeals to a known result, so the library is searched too.
    with_library: bool = False
    # The groups of facts that are worth a try without the others.
    likeliest: tuple[tuple[str, ...], ...] = ()
    # Those that were derived or recalled, and those that are guessed or stand far from the step.
    asserted: tuple[str, ...] = ()
    remote: tuple[str, ...] = ()


def pose(
    step: PaperStep, reading: Reading, reader: TermReader, in_short_paper: bool = False
) -> tuple[StepProblem, list[PaperFact]]:
    """The problem, and the facts that its hypotheses are numbered by."""
    primed = any(name.endswith("′") for name in free_names(step.node)) or any(
        symbol.name.count("′") for symbol in reading.symbols
    )
    guessed = [] if step.complete else [*for_every_index(step), *within_ranges(step)]
    formulas = [] if step.complete else differentiated(step)
    guessed += derivatives([*step.facts, *formulas]) if primed else ()
    # While its case lasts, a step is known both outright and provided that the case holds.
    outright = {(fact.step, fact.node) for fact in step.facts if fact.step and not fact.provided and not fact.over}
    readable = {
        fact: found
        for fact in (*step.facts, *guessed)
        if _has_its_properties(fact, step)
        if fact.over or not fact.provided or (fact.step, fact.node) not in outright
        if not is_weighed(fact, step) and (found := reader.fact(fact, reading.measure, step.clause.region[:4]))
    }
    # A conditional mean would make every symbol random, and a step with no mean has no use for one.
    is_plain = not step.complete and not outcomes.has_means(reading.term)
    readable = {
        fact: _but_for_numbered(found, fact, step)
        for fact, found in readable.items()
        if not is_plain or found.definition or not any(map(outcomes.is_conditional, subterms(found.term)))
    }
    defining = readable | {fact: reader.fact(fact, reading.measure, step.clause.region[:4]) for fact in formulas}
    slopes = {replace(f): with_gradient(found, reading.symbols) for f, found in defining.items() if f.defines and found}
    readable |= {fact: found for fact, found in slopes.items() if found}
    limit = MAX_FACTS_IF_COMPLETE if step.complete or in_short_paper else MAX_FACTS
    chosen = _relevant(reading, readable, limit, step.complete)
    wanted = [*_closest(reading, readable), *(fact for fact in step.cited if fact.links and fact in readable)]
    chosen = [fact for fact in readable if fact in chosen or fact in wanted]
    if taken := _taken_here(step, reading, [readable[fact] for fact in chosen], reader):
        wider = replace(reading, term=conjunction(reading.term, *(found.term for found in taken.values())))
        needed = {*chosen, *_relevant(wider, readable, 0, False)}
        readable |= taken
        chosen = [fact for fact in readable if fact in needed or fact in taken]
    facts = {f"{FACT}{number}": (fact, readable[fact]) for number, fact in enumerate(chosen)}
    definitions = _unfoldable({name: found for name, (_, found) in facts.items()})
    integers = reading.integers.union(*(found.integers for found in readable.values()))
    points = reader.values(step.tried, step.clause.region)
    version = partial(_version, step, reading, integers, partial(_kind_of, step, reader))
    if points:
        facts = {
            name: (fact, replace(found, implied=(*found.implied, *at_witnesses(found.term, points))))
            for name, (fact, found) in facts.items()
        }
    versions = [version({}, {}), version(facts, {}), *([version(facts, definitions)] if definitions else [])]
    gap = _gap(step, reading, readable, chosen, versions[-1].statement) if step.complete else None
    supposed = any(fact.role in ("suppose", "case") for fact in step.facts)
    numerals = not reading.symbols and not supposed and not step.hedge and not _is_loose(step)
    complete = (
        version(facts, definitions, guess=False)
        if (numerals and not reading.is_stronger) or (step.complete and not gap)
        else None
    )
    distinct = [each for k, each in enumerate(versions) if each not in versions[:k]]
    asserted = [name for name, (fact, _) in facts.items() if fact.kind in ("step", "stated")]
    doubts = (*reversed(asserted), *(name for name in facts if name not in asserted))
    refutable = _is_refutable(reading.term) and not reading.is_stronger
    problem = StepProblem(tuple(distinct), complete, refutable, doubts, gap, in_short_paper, step.complete)
    few = {*taken, *_likeliest(reading, {fact: readable[fact] for fact in chosen if fact not in taken})}
    closest = {*_closest(reading, {fact: readable[fact] for fact in chosen})}
    few |= {fact for fact in step.cited if fact.links or not fact.step or len(fact.step.clause.relations) == 1}
    likeliest = tuple(
        dict.fromkeys(tuple(name for name, (fact, _) in facts.items() if fact in each) for each in (closest, few))
    )
    remote = tuple(name for name, (fact, _) in facts.items() if not step.complete and _is_remote(fact, step))
    problem = replace(problem, likeliest=likeliest, asserted=tuple(asserted), remote=remote)
    return replace(problem, with_library=step.names_a_result), chosen


def _kind_of(step: PaperStep, reader: TermReader, name: str) -> str | None:
    name = name.lstrip("∇²")
    return step.kinds.get(name) or reader.usage.chance(name, step.clause.region)


def _has_its_properties(fact: PaperFact, step: PaperStep) -> bool:
    """A premise such as "convex" is no one formula, so it must have been said here too."""
    wanted = (each.node for each in fact.provided if each.node.kind == "property")
    return all(any(node == each.node for each in step.facts) for node in wanted)


def _is_remote(fact: PaperFact, step: PaperStep) -> bool:
    is_guessed = fact.kind == "stated" and fact not in step.facts
    return is_guessed or fact.region[:4] != step.clause.region[:4] or fact.region[4] < step.clause.region[4] - NEAR


def _but_for_numbered(found: Reading, fact: PaperFact, step: PaperStep) -> Reading:
    """A definition of `x_t` leaves out an `x_0` that has its own."""
    own = [each.defines.removeprefix(fact.defines) for each in step.facts if each.defines and fact.defines]
    if not (defined := found.definition) or not defined.parameters or not any(map(str.isdecimal, own)):
        return found
    others = (op("ne", defined.parameters[0], num(int(each))) for each in own if each.isdecimal())
    return replace(found, definition=replace(defined, domain=conjunction(defined.domain, *others)))


def _likeliest(claim: Reading, readable: Mapping[PaperFact, Reading]) -> list[PaperFact]:
    """A few facts, by preference about a symbol that the step brings in or takes away, and with no needless means."""
    sides = [set(free_symbols(side)) for side in children(claim.term)]
    changed = sides[0] ^ sides[1] if len(sides) == 2 else set()
    plain = {f: r for f, r in readable.items() if outcomes.has_means(claim.term) or not outcomes.has_means(r.term)}
    pointed = [f for f, r in plain.items() if r.symbols & changed and len(r.symbols) > 1 and not r.definition]
    if pointed:
        plain = {f: r for f, r in plain.items() if f in pointed or len(r.symbols) == 1 or r.definition}
    return _relevant(claim, plain, FEW_FACTS, False)


def _closest(claim: Reading, readable: Mapping[PaperFact, Reading]) -> list[PaperFact]:
    """The few facts that best account for what the step brings in or takes away, with signs and definitions.

    Symbols tell little, as all the lines of a proof have the same. So this goes by whole parts, such as `f(x[t])`.
    """
    sides = [replace(claim, term=side).parts for side in children(claim.term)]
    changed = set(sides[0] ^ sides[1]) if len(sides) == 2 else set()
    known, chosen = set(claim.parts), list[PaperFact]()
    waiting = [fact for fact, found in readable.items() if len(found.parts) > 1 and not found.definition][::-1]

    def gain(fact: PaperFact) -> float:
        parts = readable[fact].parts
        return len(parts & changed) - len(parts - known) / 2 + bool(fact.over) * is_summed / 4

    is_summed = any(isinstance(part, Bind) for part in subterms(claim.term))
    while waiting and len(chosen) <= FEW_FACTS and gain(best := max(waiting, key=gain)) > 1 / 4:
        waiting.remove(best)
        chosen.append(best)
        changed = (changed - readable[best].parts) | (readable[best].parts - known)
        known |= readable[best].parts
    wider = replace(claim, term=conjunction(claim.term, *(readable[fact].term for fact in chosen)))
    plain = {f: r for f, r in readable.items() if r.definition or (r.symbols <= wider.symbols and _is_range(r))}
    return [*chosen, *_relevant(wider, plain, 2 * FEW_FACTS, False)]


def _is_range(fact: Reading) -> bool:
    return len(fact.parts) == 1 or (len(fact.parts) < 4 and fact.parts == {*map(str, fact.symbols)})


def _taken_here(step: PaperStep, claim: Reading, facts: list[Reading], reader: TermReader) -> dict[PaperFact, Reading]:
    """Properties, update rules and earlier results, each at the values that the step or its facts speak of."""
    definitions = _unfoldable({str(k): found for k, found in enumerate(facts)})
    near = [claim.term, _unfolder(definitions, {})(claim.term), *(found.term for found in facts)]
    symbols, own = set(free_symbols(*near)), {*free_symbols(*near[:2]), DIMENSION}
    roots = {about(symbol).origin for symbol in symbols}
    defined = {root_of(definition.symbol) for definition in definitions.values()}
    whole = whole_names(step.facts).union(each.name for found in (claim, *facts) for each in found.integers)
    random = {name for name in roots if _kind_of(step, reader, name) == "random"}
    at_hand = {fact.node for fact in step.facts}
    general = [(fact, False) for fact in (*step.facts, *by_name(step)) if fact.general or fact.node.kind == "property"]
    general += [(fact, False) for fact in step.borrowed]
    for fact in step.facts:
        if fact.kind == "hypothesis" and fact.over and all(each.kind == "symbol" for each in fact.over):
            general.append((replace(fact, over=(), general=tuple(each.text for each in fact.over)), False))
    taken: dict[PaperFact, Reading] = {}
    guessed = [] if step.complete else list(at_other_values(step))
    for fact, is_cited in (*general, *step.results[::-1], *((fact, False) for fact in guessed)):
        has_its_words = is_cited or all(
            (each.node in at_hand and fact not in guessed) or reader.fact(each, "", each.region[:4])
            for each in fact.provided
        )
        if (
            not fact.names & roots
            or not has_its_words
            or not _has_its_properties(fact, step)
            or len(taken) >= MAX_FACTS
        ):
            continue
        schemas = reader.schemas(fact, claim.measure, step.clause.region[:4], is_cited)
        schemas = [each for each in schemas if not (each.is_about_mixtures and fact.names & defined)]
        schemas = [each for each in schemas if (each.reading.symbols - {DIMENSION}) & symbols]
        schemas = [replace(each, whole=whole_names(fact.provided), known_whole=whole) for each in schemas]
        found = [term for each in schemas for term in instances(each, near[:2], random)]
        if fact in guessed:
            # It must be about the step alone, and be more than the fact as it was written.
            written = [each.reading.term for each in schemas]
            found = [term for term in found if term not in written and own.issuperset(free_symbols(_concluded(term)))]
            found = [term for term in found if term not in {each.term for each in taken.values()}][:FEW_FACTS]
        elif not found and not fact.step:
            found = [term for each in schemas for term in instances(each, near, random)]
        if found := [term for term in dict.fromkeys(found) if term not in near[2:]]:
            integers = frozenset().union(*(each.reading.integers - set(each.variables) for each in schemas))
            taken[replace(fact, general=())] = Reading(conjunction(*found), integers, (), claim.measure)
    return taken


def _concluded(fact: Term) -> Term:
    return _concluded(children(fact)[-1]) if getattr(fact, "name", "") == "or" else fact


def is_weighed(fact: PaperFact, step: PaperStep) -> bool:
    """What is supposed, and then given a probability or conditioned on, is an event and does not hold surely."""
    if fact.kind != "hypothesis" or not fact.sure or fact.comment or fact.role not in ("suppose", "case"):
        return False
    means = [node for node in nodes(step.node) if node.kind == "operator" and node.text in ("E", "P")]
    return any(fact.node in nodes(mean.kids[2]) for mean in means)


def _gap(
    step: PaperStep,
    reading: Reading,
    readable: Mapping[PaperFact, Reading],
    chosen: list[PaperFact],
    statement: Statement,
) -> str | None:
    """What the author knows and the statement does not say, so that values which break it refute nothing."""
    near = free_names(step.node).union(*(fact.names for fact in chosen))
    for fact in (*step.facts, *step.ignored):
        if fact not in readable and fact.names & near:
            return f"a formula at {fact.place} was not taken as a fact"
    if reading.opaque or any(readable[fact].opaque for fact in chosen):
        return "a part is opaque"
    if len(chosen) >= MAX_FACTS_IF_COMPLETE:
        return f"only {MAX_FACTS_IF_COMPLETE} facts were used"
    if reading.is_stronger:
        return "it hides a constant"
    if step.hedge:
        return f'the step is qualified by "{step.hedge}"'
    names = [symbol.name for symbol in statement.symbols]
    arrays = {symbol for symbol in statement.symbols if symbol.type.sizes}
    others = {root_of(symbol).rstrip(AT_OUTCOME) for symbol in statement.symbols if symbol not in arrays}
    if any(s.is_derivative or s.form in ("point", "tuple") for s in map(about, statement.symbols)) or others & set(
        map(root_of, arrays)
    ):
        return "a vector or a function is also used as a variable, or by its entries"
    if any(isinstance(part, Op) and part.name.endswith("_given") for part in subterms(statement.claim)):
        return "what a mean is given may tell more than is written"
    if any(f"{symbol.name}[{HOLE}]" in names for symbol in statement.symbols if symbol.type.kind == "set"):
        return "a set is also used as a list of its members"
    return None


def _is_refutable(claim: Term) -> bool:
    sides = children(claim.body if isinstance(claim, Bind) else claim)
    return (
        len({frozenset(symbol for symbol in free_symbols(side) if about(symbol).has_opaque_part) for side in sides})
        <= 1
    )


def _is_loose(step: PaperStep) -> bool:
    """`\\log 2 = 1` is right in a paper whose logarithms are binary, and `1/3 = 0.33` is meant as rounded."""
    items = [item for side in step.sides for item in walk(side)]
    is_rounded = step.node.text == "=" and any(item.kind == "number" and "." in item.text for item in items)
    # By itself, `e` or `π` may be a name of the paper's own.
    is_named = any([item.text for item in side] in (["e"], ["π"]) for side in step.sides)
    return is_rounded or is_named or any(item.text == "log" for item in items)


def _relevant(claim: Reading, readable: Mapping[PaperFact, Reading], limit: int, everything: bool) -> list[PaperFact]:
    """Again and again, the latest of the facts that bring in the fewest new symbols."""
    known = set(claim.symbols) - {DIMENSION}
    chosen: list[PaperFact] = []
    waiting = {found.term: fact for fact, found in readable.items() if found.term != TRUE}

    def cost(fact: PaperFact) -> float:
        found = readable[fact]
        if found.definition:
            return -1 if found.definition.symbol in known else 99 if not everything else len(found.symbols - known)
        shared = found.symbols & known
        return len(found.symbols - known) / len(shared) + (not found.symbols & claim.symbols) if shared else 99

    while waiting:
        best = min(reversed(waiting.values()), key=cost)
        full = sum(len(readable[fact].symbols) > 1 and not readable[fact].definition for fact in chosen) >= limit
        if full and cost(best) >= 0:
            break
        if cost(best) > (50 if everything else 3) or (everything and not readable[best].symbols & known):
            break
        del waiting[readable[best].term]
        chosen.append(best)
        known |= readable[best].symbols - {DIMENSION}
    return [fact for fact in readable if fact in chosen]


def _unfoldable(readings: Mapping[str, Reading]) -> dict[str, Definition]:
    return {name: r.definition for name, r in readings.items() if r.definition and r.definition.domain == TRUE}


def _unfolder(definitions: Mapping[str, Definition], used: dict[str, None]) -> Callable[[Term], Term]:
    def value_of(definition: Definition) -> Replacement:
        if not definition.parameters:
            return definition.value
        return ArraysAt(len(definition.parameters), definition.at) if definition.value.shape else definition.at

    def unfold(term: Term) -> Term:
        for name, definition in reversed(list(definitions.items())):
            if definition.symbol in free_symbols(term):
                with suppress(InputError):
                    term = substitute(term, {definition.symbol: value_of(definition)})
                    used[name] = None
        return term

    return lambda term: unfold(unfold(term)) if sum(1 for _ in subterms(unfold(term))) < MAX_UNFOLDED else term


def _instances(definition: Definition, terms: list[Term]) -> list[Term]:
    """A definition at each place where its symbol occurs."""
    if not definition.parameters:
        return [equal(definition.symbol, definition.value)]
    found = []
    for part, binders in (each for term in terms for each in conditions.occurrences(term)):
        if isinstance(part, Op) and part.name in ("at", "entry") and part.args[0] == definition.symbol:
            with suppress(InputError):
                arguments = part.args[1 : len(definition.parameters) + 1]
                stated = equal(indexed(definition.symbol, *arguments), definition.at(*arguments))
                if definition.domain != TRUE:
                    stated = op("or", op("not", replace(definition, value=definition.domain).at(*arguments)), stated)
                found.append(conditions.throughout(stated, binders))
    return list(dict.fromkeys(found))


def _version(
    step: PaperStep,
    reading: Reading,
    integers: frozenset[Sym],
    kind_of: Callable[[str], str | None],
    facts: Mapping[str, tuple[PaperFact, Reading]],
    definitions: Mapping[str, Definition],
    guess: bool = True,
) -> Version:
    """With `guess`, a symbol that may be random is. That is safe for a proof, and the reverse for a counterexample."""
    unfolded: dict[str, dict[str, None]] = {}

    def unfold(place: str, term: Term) -> Term:
        return _unfolder(definitions, unfolded.setdefault(place, {}))(term)

    claim = unfold("", reading.term)
    given = {name: unfold(name, found.term) for name, (_, found) in facts.items() if not found.definition}
    for name, (_, found) in reversed(list(facts.items())):
        if found.definition and name not in definitions:
            instances = _instances(found.definition, [claim, *given.values()])
            given |= {f"{name}/{number}": unfold(name, instance) for number, instance in enumerate(instances)}
    # What a fact's notation implies, such as that an infimum exists, counts as a use of that fact.
    own = {term: name for name, (_, found) in facts.items() for term in found.implied if term not in reading.implied}
    given |= {f"{name}/notation {k}": term for k, (term, name) in enumerate(own.items())}
    implied = [*reading.implied, *conditions.held_fixed(claim)]
    implied += conditions.norm_laws(conjunction(claim, *given.values()))
    implied += conditions.growing_information([claim, *given.values()])
    given |= {
        f"notation {k}": term for k, term in enumerate(dict.fromkeys([*implied, *conditions.known_ranges(claim)]))
    }
    indices = {} if step.complete and facts else conditions.index_conditions(claim, given.values())
    integers |= {free_symbols(index)[0] for index in indices}

    terms = [claim, *given.values()]
    random: set[Sym] = set()
    if any(map(outcomes.has_means, terms)):
        defining = [found.term for _, found in facts.values() if found.definition]
        random = outcomes.random_symbols([*terms, reading.term, *defining], defining, kind_of)[not guess]
    types = _retyped(free_symbols(*terms), integers, random)
    if any(old != new for old, new in types.items()):
        claim, given = substitute(claim, types), {name: substitute(term, types) for name, term in given.items()}
    offered = [substitute(term, types) for term in (*indices.values(), *reading.offered) if not is_mark(term)]
    offered += [] if step.complete and facts else conditions.member_conditions(claim)
    offered += [*conditions.sign_conditions(claim), *conditions.domain_conditions(claim)]
    if not step.complete:
        offered += conditions.independence_conditions(claim) if INDEPENDENCE.search(step.words) else []
        equations = [fact for fact in step.facts if fact.node.kind == "property" or fact.node.text in ("=", "≔", "≕")]
        described = set().union(*(fact.names for fact in equations if fact.kind != "step"))
        offered += customary(claim, described, {doubt.name for doubt in step.doubts if doubt.may_be == "above one"})
    offered = [term for term in offered if not _is_unlikely_sign(term, claim, kind_of)]
    offered = [conditions.despite(term, step.doubts, claim) for term in offered]
    offered = list(conditions.allowed(offered, signed_names(step.facts), claim))
    given |= {f"{CONDITION}{k}": term for k, term in enumerate(dict.fromkeys(offered)) if term not in given.values()}

    unsure = [name for name in given if name in facts and not facts[name][0].sure]
    if any(symbol.type.random for name in unsure for symbol in outcomes.outside_means(given[name])):
        copies = {s: Sym(s.name + AT_OUTCOME, replace(s.type, random=False)) for s in types.values() if s.type.random}
        here = {f"{name}/here": outcomes.at_one_outcome(term, copies) for name, term in given.items()}
        sure = {name: term for name, term in given.items() if name not in unsure}
        claim, given = (
            outcomes.at_one_outcome(claim, copies),
            sure | {n: t for n, t in here.items() if t not in sure.values()},
        )
    claim, *sized = with_own_sizes([*map(with_points_by_name, (claim, *given.values()))])
    given = dict(zip(given, sized, strict=True))
    return Version(Statement(claim, given), tuple((place, name) for place in unfolded for name in unfolded[place]))


def _is_unlikely_sign(condition: Term, claim: Term, kind_of: Callable[[str], str | None]) -> bool:
    """A random variable less a constant may be centred. A plain relation gets no sign for it unless it needs one."""
    match condition:
        case Bind("all", body=body):
            return _is_unlikely_sign(body, claim, kind_of)
        case Op("gt" | "ge", (Op("add", (first, Op("neg", (second,)))), _)):
            varies = [any(symbol.type.random for symbol in outcomes.outside_means(part)) for part in (first, second)]
            return varies == [True, False]
        case Op("gt" | "ge", (Sym() as symbol, _)) if not outcomes.has_means(claim):
            return kind_of(root_of(symbol)) == "random" and conditions.is_guess(condition, claim)
    return False


def _retyped(symbols: list[Sym], integers: Collection[Sym], random: Collection[Sym]) -> dict[Sym, Sym]:
    """A name that is a number in one place and a vector in another is two symbols."""
    found: dict[Sym, Sym] = {}
    uses = Counter[str]()
    for symbol in symbols:
        name = symbol.name + (DRAWN + AT_OUTCOME) * uses[symbol.name]
        uses[symbol.name] += 1
        kind = "int" if symbol in integers and symbol.type.kind == "real" else symbol.type.kind
        found[symbol] = Sym(name, replace(symbol.type, kind=kind, random=symbol in random and kind != "set"))
    return found
