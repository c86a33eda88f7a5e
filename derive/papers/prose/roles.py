"""Tells from the words of a sentence what each formula is there for: a hypothesis, a claim, or only a mention."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise, takewhile
from typing import cast

from derive.papers.math.atoms import subjects
from derive.papers.math.evidence import whole
from derive.papers.math.items import Item, Items, show
from derive.papers.math.layout import ASIDE, RESUME, MathClause, Part, Reference
from derive.papers.math.notation import CHECKED
from derive.papers.math.syntax import bound_names, free_names, mentions_means, parse
from derive.papers.prose import wording
from derive.papers.prose.facts import slot_names
from derive.papers.prose.leads import Lead
from derive.papers.prose.wording import SYMBOL, Reach, Role

_CHANCE = re.compile(
    r"(except |outside an event )?(?:(?:with|of) (?:a )?(?:prob(?:ability)?|confidence)|wp)(?: of)?"
    r"(?: (at least|(?:greater|more|larger|higher|not? (?:less|smaller)) than|exceeding|above|over|at most))?$"
)
_LIKELY = re.compile(r"with (\w+ )?(prob(ability)?|confidence)\b|whp|\bwp\b")
_HEDGES = re.compile(
    rf"{_LIKELY.pattern}|\b(would|contradict\w*|absurd|impossible|false|wrong|mod|modulo|field|convention|roughly"
    r"|approximately|up to|ignoring|sufficiently|large enough|small enough)\b"
)
_LAWS = {"H_0": "null", "H_1": "alternative", "H_a": "alternative", "H_A": "alternative"}
_SOME_VALUES = "only some values"
_ON_EVENT = re.compile(rf"{_LIKELY.pattern}|\bevent\b|^on ◦ ,")


@dataclass(eq=False)
class FormulaUse:
    clause: MathClause
    role: Role
    lead: str
    aside: bool
    # The "for all" formulas that govern this one.
    over: list[FormulaUse] = field(default_factory=list)
    cued: bool = True
    # In "with probability at least p, for all j, ...": `>= p`, and the quantifiers that are inside the event.
    chance: MathClause | None = None
    within: list[FormulaUse] = field(default_factory=list)
    # It is checked, but is also what the text sets out to show, so nothing may rest on it.
    aim: bool = False
    # The words that keep it from being plainly asserted, such as "with high probability" or "would".
    hedge: str = ""
    # The words after it.
    rest: str = ""
    # The words of the sentence before it, and those before the list of formulas that it is in.
    before: str = ""
    intro: str = ""
    reach: Reach = "scope"
    # It is a mention only for want of a cue, and no word denies it.
    is_neutral: bool = False
    # The `B` of "suppose that A or B".
    options: list[MathClause] = field(default_factory=list)


def words_of(parts: list[Part]) -> str:
    return " ".join([part if type(part) is str else SYMBOL for part in parts if type(part) is not Reference])


def on_event(parts: list[Part]) -> bool:
    return bool(_ON_EVENT.search(words_of(parts)))


def is_hedged_by_chance(hedge: str) -> bool:
    return bool(_LIKELY.match(hedge))


def states_a_chance(words: str) -> bool:
    return any(_CHANCE.search(before.strip()) for before in words.split(SYMBOL)[:-1])


def waived(parts: list[Part]) -> set[MathClause]:
    """The formulas after words such as "we do not assume", as far as those reach."""
    found, words = set[MathClause](), words_of(parts)
    clauses = [part for part in parts if isinstance(part, MathClause)]
    for waiver in wording.WAIVES.finditer(words) if clauses else ():
        end = wording.ENDS_WAIVER.search(words, waiver.end())
        found.update(clauses[words.count(SYMBOL, 0, waiver.end()) : words.count(SYMBOL, 0, end and end.start())])
    for span in wording.NOT_ASSERTED.finditer(words) if clauses else ():
        found.update(clauses[words.count(SYMBOL, 0, span.start()) : words.count(SYMBOL, 0, span.end())])
    return {clause for clause in found if not is_derivation(clause)}


def excepted(parts: list[Part]) -> set[MathClause]:
    """The formulas that "unless" or the like limits: those before it, and those after it if it opens its clause."""
    words, clauses = words_of(parts), [part for part in parts if isinstance(part, MathClause)]
    timed = wording.SUPPOSED_FOR_A_TIME.search(words)
    found = set[MathClause]()
    for position in [said.start() for said in wording.EXCEPTS.finditer(words)] + ([timed.start(1)] if timed else []):
        start = words.rfind(";", 0, position) + 1
        end = position if SYMBOL in words[start:position] else (words + ";").index(";", position)
        found.update(clauses[words.count(SYMBOL, 0, start) : words.count(SYMBOL, 0, end)])
    return found


def laws(parts: list[Part]) -> set[str]:
    """The "null" of "under the null hypothesis", and the `Q` of "under $Q$"."""
    words, clauses = words_of(parts), [part for part in parts if isinstance(part, MathClause)]
    if wording.DENIES_A_LAW.search(words):
        return {"alternative"}
    names = (
        said[1] or said[2] or show(clauses[words.count(SYMBOL, 0, said.start())].sides[0]).partition(":")[0]
        for said in wording.UNDER_A_LAW.finditer(words)
        if not wording.MAPS.search(words[: said.start()])
    )
    return {_LAWS.get(name, name) for name in names}


def relied_on(parts: list[Part]) -> list[str]:
    """The labels that a sentence refers to, but for those that it only compares with."""
    references = ((k, part) for k, part in enumerate(parts) if isinstance(part, Reference))
    labels = [part.label for k, part in references if not wording.COMPARES.search(words_of(parts[:k]))]
    return [label for label in labels if label not in to_be_proved(parts)]


def to_be_proved(parts: list[Part]) -> set[str]:
    references = ((k, part) for k, part in enumerate(parts) if isinstance(part, Reference))
    return {part.label for k, part in references if wording.PROVES.search(words_of(parts[:k]))}


def singled_out(parts: list[Part]) -> set[str]:
    """The `i` of "for some $i$", or of "let $i$ be the first index"."""
    found = set[str]()
    for k, part in enumerate(parts):
        if isinstance(part, MathClause) and (
            wording.SINGLES_OUT.search(words_of(parts[:k]))
            or _is_narrowed(words_of(parts[:k]), words_of(parts[k + 1 :]))
            or wording.IS_SINGLED_OUT.match(words_of(parts[k + 1 :]))
            or (part.relations and show(part.sides[-1]).startswith("argm"))
        ):
            found |= bound_names(whole(part)) if is_domain(part) and not slot_names(whole(part)) else set()
            found |= bound_names(parse(part.sides[0]))
    return found


def _is_narrowed(before: str, after: str) -> bool:
    """As in "for every odd $n$"."""
    opened = re.search(r"\b(?:for|all|any|every|each)(?: \w+){0,3}$", before)
    return bool(opened and wording.NARROWS.search(f"{opened[0]} | {after}"))


def _narrowed(parts: list[Part]) -> Iterator[MathClause]:
    """The lone variables whose range words narrow."""
    lone = ((k, part) for k, part in enumerate(parts) if isinstance(part, MathClause) and not part.relations)
    return (part for k, part in lone if _is_narrowed(words_of(parts[:k]), words_of(parts[k + 1 :])))


def role_in_words(parts: list[Part], subject: MathClause) -> Role:
    """Of what the words say about a symbol. It is a `reason` if it is inferred or appealed to, and else a `claim`."""
    position = parts.index(subject)
    before, after = words_of(parts[:position]), words_of(parts[position + 1 :])
    cues = [cue for cue in wording.CUE.finditer(before + " ") if cue[0] not in ("have", "has", "also")]
    role, since = (cast(Role, cues[-1].lastgroup), before[cues[-1].end() :]) if cues else ("claim", before)
    is_predicate = re.match(r"((,|and|, and) ◦ )*(is|are) ", after)
    if not is_predicate or re.search(r"\b(where|here|with)\b", since):
        return role if role in ("suppose", "each") else "case" if role == "case" and "," not in since else "name"
    if wording.NOT_YET_SHOWN.search(before) or wording.DEFINES_A_WORD.search(f"{before} {SYMBOL} {after}"):
        return "mention"
    if role in ("case", "each") and "," in since and not re.search(r"\b(then|we)\b|, ◦$", after):
        return "claim"
    return "reason" if role == "recall" or (role == "claim" and cues and not before.startswith("then")) else role


def renewed(parts: list[Part]) -> set[str]:
    """The `x` of "let $x$ be arbitrary" and of "for every odd $x$", which no quantifier brings in."""
    found = set[str]()
    for k, part in enumerate(parts):
        if isinstance(part, MathClause) and is_domain(part):
            before, after = words_of(parts[:k]), words_of(parts[k + 1 :])
            is_new = _is_narrowed(before, after) and _says_all(before.rpartition("for ")[2])
            found |= bound_names(whole(part)) if is_new or wording.IS_ARBITRARY.match(after) else set()
    return found


def rebound(parts: list[Part]) -> set[str]:
    """The `f` of "replace $f$ by its negative"."""
    found = set[str]()
    for k, part in enumerate(parts):
        if isinstance(part, MathClause) and not part.relations:
            is_new = wording.REBINDS.search(words_of(parts[:k])) or wording.IS_REBOUND.match(words_of(parts[k + 1 :]))
            found.update(atom.name for atom in subjects(whole(part)) if is_new)
    return found


def uses(parts: list[Part], opening: Role | None = None) -> list[FormulaUse]:
    """The sentence's formulas, in the order in which they take effect. `opening` is the role of a list's items."""
    found: list[FormulaUse] = []
    lead: list[str] = []
    aside = False
    main = _Thread(opening)
    thread = main
    chance: tuple[int, MathClause] | None = None
    for position, part in enumerate(parts):
        if part in (ASIDE, RESUME):
            aside = part == ASIDE
            thread = _Thread(main.last.role if main.last else None, main.last, main.run) if aside else main
            lead = []
        elif isinstance(part, str):
            lead.append(part)
        elif isinstance(part, MathClause):
            if bound := _chance(" ".join(lead), part):
                chance = len(found), bound
                lead.append(SYMBOL)
            elif _gives_an_index_range(part, parts[:position]):
                lead.append(SYMBOL)
            elif use := thread.read(part, " ".join(lead), words_of(parts[position + 1 :]), aside):
                use.before = re.sub(f"({ASIDE}|{RESUME}) ?", "", words_of(parts[:position])).strip()
                listed = [each for each in found if each.role != "each"][-1:] * bool(wording.JOINS.fullmatch(use.lead))
                use.intro = listed[0].intro if listed and "ie" not in use.lead else use.lead
                found.append(use)
                lead = []
            else:
                lead.append(SYMBOL)
    hedge, is_narrowed = _HEDGES.search(words_of(parts)), bool(found and any(_narrowed(parts)))
    for use in found:
        use.hedge = hedge[0] if hedge else _SOME_VALUES * (is_narrowed or bool(wording.IN_A_PLACE.match(use.rest)))
    if chance and all(use.role in ("claim", "each", "name") for use in found[chance[0] :]):
        for use in found:
            use.chance = chance[1]
            use.within = [
                each for each in use.over if each in found[chance[0] :] or found.index(each) > found.index(use)
            ]
    not_granted = waived(parts)
    for use in found:
        use.role = "mention" if use.clause in not_granted else use.role
        use.is_neutral &= use.clause not in not_granted and not wording.DENIES.match(use.rest)
    _limit_claims(found, words_of(parts))
    _limit_reaches(found, words_of(parts), excepted(parts))
    return _in_effect(found)


def _limit_claims(found: list[FormulaUse], words: str) -> None:
    """What is announced, denied, or only an antecedent does not become a fact."""
    announced = bool(wording.NOT_YET_SHOWN.search(words))
    for position, use in enumerate(found):
        asserted = use.role in _ASSERTIONS
        use.aim |= asserted and announced
        is_one_option = use.clause.in_program or (wording.ALTERNATIVES.search(use.before) and "or" in words.split())
        is_one_option = is_one_option or (wording.LISTS_EVENTS.search(use.before) and _is_event(use.clause))
        if wording.IN_WHICH_CASE.match(use.rest) and re.search(r"\b(either|or)$", use.lead) and use.clause.relations:
            use.role, use.reach, use.aim = "case", "sentence", False
        elif (asserted and is_one_option) or wording.RANGE_END.search(f"{use.before} | {use.rest}"):
            use.role, use.aim = "mention", False
        elif use.clause.is_equated and asserted and not is_derivation(use.clause):
            use.role, use.reach, use.aim = "case", "sentence", False
        elif options := _options(use, found[position + 1 :]):
            use.options = [each.clause for each in options]
            for each in options:
                each.role = "mention"
        elif wording.DENIES.match(use.rest) and use.role != "each":
            is_checked = use.clause.displayed and (is_derivation(use.clause) or not wording.EQUIVALENT.match(use.rest))
            use.role, use.aim = (use.role, True) if asserted and is_checked else ("mention", False)
        elif use.role == "suppose" and re.match("implies|⇒", use.rest) and not use.before.startswith("assuming"):
            for each in found[position:]:
                each.role = "mention"
        elif (asserted or use.role == "mention") and wording.IMPLIES.match(use.rest):
            if not use.clause.displayed and not wording.IMPLIES.search(f"{use.lead} {SYMBOL}"):
                use.role, use.reach, use.aim = "case", "sentence", False
            elif not use.rest.startswith("⇒") or any(each.aside for each in found[position + 1 : position + 2]):
                # A display may assert its first formula or only suppose it. Rows that start with ⇒ are a derivation.
                for each in found[position:]:
                    each.reach = "sentence"


def is_inside_case(quantifier: FormulaUse, case: FormulaUse) -> bool:
    """In "for all x, if A then B" and "B if A, for all x", `A` is not supposed of all `x`."""
    if len(quantifier.before) > len(case.before):
        return not quantifier.lead.startswith(",") or SYMBOL not in case.before
    return bool(wording.SUPPOSES.search(quantifier.before))


def _is_event(clause: MathClause) -> bool:
    return (len(clause.relations) == 1 or is_plain_range(clause)) and not mentions_means(whole(clause))


def _options(use: FormulaUse, later: list[FormulaUse]) -> list[FormulaUse]:
    """The other formulas of a hypothesis "A or B", if no "and" or other word may bind closer."""
    options = list(takewhile(lambda each: re.fullmatch(r"(, )?or( else| that)?", each.lead), later))
    is_supposed = use.role in ("suppose", "case") or (
        use.role == "name" and re.search("(where|with)( either)?$", use.lead)
    )
    is_clear = options and re.fullmatch(
        r"(holds ?)?((,|;|then|we|in which)(?! (or|and ◦|◦ (, )?or)).*)?", options[-1].rest
    )
    is_plain = all(each.clause.relations and not each.over for each in (use, *options))
    return options if is_supposed and is_clear and is_plain else []


@dataclass(frozen=True)
class _InSentence:
    """A formula, with the one before it and the positions of the sentence's claims."""

    use: FormulaUse
    words: str
    position: int
    previous: FormulaUse | None
    claims: list[int]

    @property
    def is_remark(self) -> bool:
        return bool(wording.REMARK.search(self.words))

    @property
    def is_value(self) -> bool:
        node = whole(self.use.clause)
        return node.kind == "relation" and node.text == "=" and bool(subjects(node.kids[0]))

    @property
    def is_tried(self) -> bool:
        if not self.is_value or not wording.TRIES_VALUE.search(self.use.lead):
            return False
        leads = self.use.lead.endswith("for") and self.claims and self.position < self.claims[0]
        return bool(leads or self.is_remark or not free_names(whole(self.use.clause).kids[1]))

    @property
    def is_passing(self) -> bool:
        return self.use.role in ("case", "each") or self.is_tried


_CHOICES: tuple[Role, ...] = ("name", "suppose")
_PREMISES: tuple[Role, ...] = ("case", "each", *_CHOICES)
_ASSERTIONS: tuple[Role, ...] = ("claim", "reason", "recall")
# The roles, a test, and how long the formula holds (None: as the one before it). The first row that applies decides.
_REACHES: list[tuple[tuple[Role, ...], Callable[[_InSentence], object], Reach | None]] = [
    ((*_ASSERTIONS, "case"), lambda at: wording.UNREAL.search(at.use.before), "sentence"),
    (_ASSERTIONS, lambda at: wording.PROVISO.match(at.use.rest) and SYMBOL not in at.use.rest, "sentence"),
    (_PREMISES, lambda at: at.is_passing and wording.STATES_RULE.search(at.use.lead), "sentence"),
    (_PREMISES, lambda at: at.is_passing and at.claims, "passage"),
    (_PREMISES, lambda at: at.is_passing and at.is_remark, "sentence"),
    (_PREMISES, lambda at: at.is_passing and wording.NAMES_CASE.match(at.words), "topic"),
    # "Take u = 0." opens a passage, and "Both sides agree when u = 0." does not.
    (_PREMISES, lambda at: at.is_passing and len(at.use.lead.split()) > 3, "sentence"),
    (_PREMISES, lambda at: at.is_tried, "topic"),
    (_PREMISES, lambda at: at.is_passing, "passage"),
    (("name",), lambda at: at.use.hedge == _SOME_VALUES and slot_names(whole(at.use.clause).kids[0]), "passage"),
    (_CHOICES, lambda at: at.is_remark and re.match(r"for (example|instance)|as a", at.words), "passage"),
    (_CHOICES, lambda at: at.claims and re.search(", assuming( that)?$", at.use.lead), "passage"),
    (_CHOICES, lambda at: at.previous and at.previous.role == at.use.role and at.use.lead in (",", "and"), None),
    # What holds "if" something does is no fact beyond that case, even where the case is put in words.
    ((*_CHOICES, "claim"), lambda at: wording.OPENS_WITH_PROVISO.match(at.words), "passage"),
]


def _limit_reaches(found: list[FormulaUse], words: str, limited: set[MathClause]) -> None:
    claims = [position for position, use in enumerate(found) if use.role == "claim"]
    for position, (previous, use) in enumerate(pairwise([None, *found])):
        assert use
        at = _InSentence(use, words, position, previous, claims)
        rows = (reach for roles, applies, reach in _REACHES if use.role in roles and applies(at))
        reach: Reach | None = next(rows, "scope")
        is_inside_a_case = previous and previous.role == "case" and use.lead.endswith("where") and not at.is_value
        if is_inside_a_case and use.role in _CHOICES:
            use.role, reach = "case", None
        use.reach = (reach or (previous or use).reach) if use.reach == "scope" else use.reach
    for use in found:
        is_chosen = use.role in _CHOICES
        is_defined = use.role == "name" and use.lead.endswith("where")
        is_limited = use.clause in limited and use.role not in ("each", "case") and not is_defined
        if is_limited or wording.WEAKENS.match(use.rest) or (use.role == "name" and _LIKELY.match(use.rest)):
            use.role, use.aim, use.is_neutral = "mention" if is_chosen else use.role, not is_chosen, False
        elif is_chosen and wording.PROVISO.match(use.rest):
            use.role = "mention"


def _gives_an_index_range(clause: MathClause, before: list[Part]) -> bool:
    """As in "$Y_{i,j}$ ($1 \\le i \\le n$, $j \\in S$)"."""
    start = max((k for k, part in enumerate(before) if part in ("(", ")")), default=0)
    if not start or before[start] != "(" or not isinstance(family := before[start - 1], MathClause):
        return False
    is_list = all(part in (",", "and") or isinstance(part, MathClause) for part in before[start + 1 :])
    indices = {name for atom in subjects(whole(family)) for index in atom.below for name in free_names(index)}
    return is_list and bool(clause.relations and not family.relations and bound_names(whole(clause)) & indices)


def _chance(lead: str, clause: MathClause) -> MathClause | None:
    if not (said := _CHANCE.search(lead)) or (said[0].startswith("of") and not said[1]):
        return None
    if said[1] and not clause.relations and said[2] in (None, "at most"):
        rest = (Item("number", "1"), Item("sign", "-"), Item("group", "()", (clause.sides[0],)))
        return MathClause([(), rest], [Item("sign", "≥")], clause.place)
    if clause.relations or said[1]:
        return None if clause.sides[0] else clause
    sign = Item("sign", "≤" if said[2] == "at most" else "≥")
    return MathClause([(), clause.sides[0]], [sign], clause.place)


def is_derivation(clause: MathClause) -> bool:
    """A displayed chain that is more than a range such as `0 < x < 1`."""
    signs = [sign.text for sign in clause.relations if sign.text in CHECKED]
    return clause.displayed and (len(signs) > 2 or (len(signs) == 2 and "=" in signs))


def is_domain(clause: MathClause) -> bool:
    """Whether it can bring in a variable, as `j \\le M` or `0 < x < 1` does."""
    sides = clause.sides[1:-1] or clause.sides[:1]
    return all(map(_is_list_of_symbols, sides))


def is_plain_range(clause: MathClause) -> bool:
    """Such as `0 \\le p \\le 1`, with no arithmetic."""
    is_plain = all(
        item.kind in ("letter", "number", "script") or item.text == "∞" for side in clause.sides for item in side
    )
    return is_plain and is_domain(clause) and all(sign.text in "<≤≥>" for sign in clause.relations)


def _is_range_of(clause: MathClause, main: MathClause) -> bool:
    """Such as the `t > 0` or the `j = 1, ..., n` that trails a display."""
    signs = "".join(sign.text for sign in clause.relations)
    if (
        not signs
        or not clause.displayed
        or not is_domain(clause)
        or not bound_names(whole(clause)) & free_names(whole(main))
    ):
        return False
    ends = [clause.sides[0], clause.sides[-1]][len(signs) == 1 :]
    is_bounded = (
        set(signs) <= set("<≤≥>")
        and all(len(end) <= 2 for end in ends)
        and (len(signs) > 1 or (ends[0][:1] != () and ends[0][0].kind == "number"))
    )
    # Such as `h > q`, for an argument or an index.
    is_bounded |= signs in "<≤≥>" and show(clause.sides[0]) in slot_names(whole(main)) and len(clause.sides[1]) <= 3
    return signs == "∈" or is_bounded or (signs == "=" and "…" in show(clause.sides[1]))


def _is_list_of_symbols(side: Items) -> bool:
    symbols = sum(item.kind in ("letter", "group") for item in side)
    plain = all(item.kind in ("letter", "script", "group") or item.text in ",′…" for item in side)
    return plain and symbols <= 1 + sum(item.text == "," for item in side)


class _Thread:
    """A run of words and formulas: the sentence itself, or a remark beside a row."""

    def __init__(
        self, governing: Role | None, last: FormulaUse | None = None, run: list[FormulaUse] | None = None
    ) -> None:
        self.governing = governing
        self.last = last
        self.leading: list[FormulaUse] = list(last.over) if last else []
        # The latest formulas that only commas and "and" stand between.
        self.run = [] if run is None else run
        self.trailing: FormulaUse | None = None
        self.introducing = False

    def is_narrowed_by(self, clause: MathClause, lead: str, aside: bool) -> bool:
        """As in "A for all $u$ with B". In a display, the colon of `∀u : B` comes as a comma."""
        if not self.trailing or not clause.relations:
            return False
        is_colon = aside and lead == "," and not self.trailing.clause.relations
        is_said = is_colon or re.fullmatch("with|such that|st|satisfying|for which", lead)
        return bool(is_said and bound_names(whole(self.trailing.clause)) & free_names(whole(clause)))

    def read(self, clause: MathClause, lead: str, rest: str, aside: bool) -> FormulaUse | None:
        lead = wording.SUPPOSED_ASIDE.sub("( )", lead)
        lead = "," if lead == ":" and self.leading and not self.last else lead
        lead = re.sub(r"(?<=that|here|with) either$", "", lead) if re.match(r"(, )?or ◦", rest) else lead
        last, is_quantified = self.last.clause if self.last else None, bool(self.leading and not self.last)
        was_cued = bool(self.last and self.last.cued)
        rest = re.sub(f"({ASIDE}|{RESUME}) ?", "", marked := rest)
        words = Lead(lead, clause, rest, aside, last, self.governing, was_cued, is_quantified, self.introducing)
        (role, cued), self.introducing = words.role, words.is_introducing
        if self.trailing and self.last and lead in (",", "and") and (aside or not marked) and is_domain(clause):
            names = bound_names(whole(clause))
            if names & bound_names(whole(self.trailing.clause)):
                role, lead = "each", "such that"
            elif (
                len(clause.relations) > 1
                or (clause.relations[:1] and clause.relations[0].text == "∈")
                or _is_range_of(clause, self.last.clause)
            ):
                role, lead = ("each", "for all") if names & free_names(whole(self.last.clause)) else (role, lead)
        if narrows := self.is_narrowed_by(clause, lead, aside):
            role, lead = "each", "such that"
        follows_the_row = aside and lead in (",", "") and self.last and not self.last.aside
        if follows_the_row and self.last and _is_range_of(clause, self.last.clause):
            is_parameter = bound_names(whole(clause)) & free_names(parse(self.last.clause.sides[0]))
            role, lead = ("each", "for all") if role == "claim" or (role == "name" and is_parameter) else (role, lead)
        aim = (role == "goal" and is_derivation(clause)) or (role in ("goal", "recall") and _is_algebra(clause, lead))
        if (
            clause.displayed
            and not aside
            and clause.relations
            and not narrows
            and (aim or _asserts(clause, role, lead))
        ):
            role, cued = "claim", False
        if role == "each" and [sign.text for sign in clause.relations] == ["="] and "," not in show(clause.sides[1]):
            role = role if narrows else "name"
        if role == "each" and _is_narrowed(lead, rest):
            # What is shown of such values is not shown of all.
            role = "case"
        if not clause.relations and (role != "each" or SYMBOL in lead.rsplit("for", 1)[-1] or not _says_all(lead)):
            if clause.displayed and not aside and role == "suppose":
                self.governing = role
            return None
        use = FormulaUse(clause, role, lead, aside, cued=cued, aim=aim, rest=rest, is_neutral=role == "mention")
        # "... for all $h$ and all $u > 0$."
        is_added = re.fullmatch(r"(, )?and (for )?(all|any|every|each)[\w ]*", lead)
        goes_on = self.trailing and is_added and not re.match(r"(, )?(we|◦|it|the)", rest)
        self.trailing = None
        before = [cue.lastgroup for cue in words.cues if cue.lastgroup != "each" and not narrows]
        if role != "each":
            joined = self.run and self.run[-1].role == role and wording.JOINS.fullmatch(lead)
            self.run[:] = [*self.run, use] if joined and self.run[-1].over == self.leading else [use]
            use.over, self.governing, self.last = list(self.leading), role, use
            if (
                "suppose" in before
                or "name" in before
                or (aside and role == "name")
                or re.search(r"\bthere (is|are|exists?)\b", lead)
            ):
                use.over = []
        elif (
            self.last
            and not before
            and (goes_on or not (re.match(r"(, )?and|;", lead) or _introduces(lead, rest, aside)))
        ):
            names = bound_names(whole(clause))
            # A row that has a range of its own does not take that of the next.
            rows = [row for row in self.run if not any(names & bound_names(whole(each.clause)) for each in row.over)]
            for governed in {self.last, *(row for row in rows if names & free_names(whole(row.clause)))}:
                governed.over.append(use)
            self.trailing = use
        else:
            self.leading.append(use)
            self.governing = before[-1] if before else self.governing if not self.last else None  # type: ignore[assignment]
            self.last = None
        return use


def _is_algebra(clause: MathClause, lead: str) -> bool:
    """An equation in the same symbols on both sides is worth checking, unless it is to be solved or met."""
    if not clause.displayed or [sign.text for sign in clause.relations] != ["="]:
        return False
    left, right = whole(clause).kids
    is_asserted = not free_names(left) or re.search(
        r"\b(show|prove|verify|check|claim|identity|expansion|says|states)\b", lead
    )
    is_plain = not re.search(r"\b(exists?|such that|if|solv\w+)\b", lead) and not subjects(left)
    return bool(is_asserted and is_plain and free_names(left) == free_names(right))


def _asserts(clause: MathClause, role: Role, lead: str) -> bool:
    """A display is checked, whatever words stand before it, unless it can be what they announce."""
    if clause.goes_on and clause.relations[0].text not in "≔≕":
        return role != "claim"
    if role == "recall":
        is_quoted = re.search("(states|says) that", lead) and not wording.NAMES_RESULT.search(lead)
        return is_derivation(clause) or not (is_quoted or re.search(r"there (exists?|is|are)|such that|^,?$", lead))
    if role == "each":
        return is_derivation(clause) or not is_domain(clause)
    return role in ("mention", "case") and is_derivation(clause)


def _says_all(lead: str) -> bool:
    return lead != "each" and bool(
        re.search(r"\b(all|any|every|each|general|arbitrary|regardless|irrespective|whatever)\b", lead)
    )


def _introduces(lead: str, rest: str, aside: bool) -> bool:
    """In "Since A, for all j, B", the quantifier is B's."""
    return not aside and lead.startswith(",") and SYMBOL in rest


def _in_effect(found: list[FormulaUse]) -> list[FormulaUse]:
    """What trails a claim, as "where ..." and "since ..." do, comes before it."""
    ordered: list[FormulaUse] = []
    anchor: FormulaUse | None = None
    for position, use in enumerate(found):
        if use.role == "claim" or (use.role == "reason" and use.clause.displayed and not use.aside and not anchor):
            if not use.aside and (
                anchor is None or not (use.clause.displayed and anchor.clause.displayed and not use.lead)
            ):
                anchor = use
            ordered.append(use)
            continue
        last_word = not any(later.role == "claim" for later in found[position + 1 :])
        last_word &= not (use.role == "case" and re.match("(, )?(and|but) |;", use.lead))
        trails = use.aside or last_word or use.lead.endswith("where") or any(use in each.over for each in ordered)
        if use.role == "each" and use.aside and anchor:
            anchor = next((each for each in ordered[ordered.index(anchor) :] if use in each.over), anchor)
        trails |= use.role == "case" and bool(wording.TRAILING_CASE.fullmatch(use.lead)) and "then" not in use.rest
        ordered.insert(ordered.index(anchor) if anchor and trails else len(ordered), use)
    return ordered
