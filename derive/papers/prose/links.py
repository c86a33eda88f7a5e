"""The role of one relation in a chain, where it differs from that which the words give the whole formula."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from derive.papers.math.atoms import atom_of, subjects
from derive.papers.math.items import show
from derive.papers.math.layout import MathClause
from derive.papers.math.notation import CHECKED
from derive.papers.math.symbols import INDEX_LETTERS, ORDERS
from derive.papers.math.syntax import MathNode, bound_names, free_names, parse
from derive.papers.math.usage import Usage
from derive.papers.prose import wording
from derive.papers.prose.facts import definition_of, is_update, slot_names
from derive.papers.prose.roles import FormulaUse, is_derivation, is_domain, is_plain_range
from derive.papers.prose.scopes import Scopes
from derive.papers.prose.wording import Role


def is_first_use(usage: Usage, clause: MathClause) -> bool:
    """Whether the left side is a symbol that the chapter has not had before."""
    atom = next(iter(subjects(parse(clause.sides[0]))), None)
    return bool(atom and usage.first_use.get((atom.name.rstrip("′"), clause.region[0])) is clause)


@dataclass(frozen=True)
class ChainLink:
    scopes: Scopes
    use: FormulaUse
    node: MathNode
    position: int
    words: str

    @property
    def role(self) -> Role:
        rows = (new for old, applies, new in _RULES if old in ("", self.use.role) and applies(self))
        role = next(rows, self.use.role)
        # "Z = 1 if it rains" is half a definition.
        return (
            "mention" if (self.use.role, role) == ("claim", "name") and wording.PROVISO.match(self.use.rest) else role
        )

    @property
    def block(self) -> str:
        return self.scopes.block.opening.kind

    @property
    def is_displayed(self) -> bool:
        return self.use.clause.displayed

    @property
    def is_main_display(self) -> bool:
        return self.is_displayed and not self.use.aside

    @property
    def is_in_running_text(self) -> bool:
        return len(self.scopes.blocks) == 1

    @property
    def is_alone(self) -> bool:
        return len(self.use.clause.relations) == 1

    @cached_property
    def defined(self) -> tuple[str, tuple[str, ...]] | None:
        return definition_of(self.node) if self.position == 0 else None

    @property
    def may_define(self) -> bool:
        if not self.defined:
            return False
        # The derivative of a known function is no new symbol.
        key, is_applied = self.defined[0], self.use.clause.sides[0][-1].text == "()"
        if is_applied and any(
            each.kind == "sum" for each in (a for atom in subjects(self.node.kids[0]) for a in atom.arguments or ())
        ):
            return False
        return not any(map(self.scopes.is_known, {key, key.replace("′", "") if is_applied else key}))

    @property
    def introduces_its_symbol(self) -> bool:
        """Whatever leads up to `B(u, v) = ...`, it is a definition if nothing has spoken of `B`."""
        clause, usage = self.use.clause, self.scopes.usage
        if not self.defined or self.defined[0].endswith("′") or not is_first_use(usage, clause):
            return False
        is_function = bool(self.defined[1]) and clause.sides[0][-1].text == "()"
        return is_function or usage.counts[parse(clause.sides[0][:1]).text] > 2

    @property
    def is_set_out(self) -> bool:
        is_plain = self.block in ("", "aside") and self.is_alone and self.node.text == "="
        return is_plain and bool(wording.SETS_OUT.search(self.words)) and (is_update(self.node) or self.may_define)

    @property
    def follows_a_label(self) -> bool:
        """As in "Two wells: $F(w) = ...$", which sets up a new example."""
        is_function = bool(self.defined and self.defined[1]) and self.use.clause.sides[0][-1].text == "()"
        intro = self.use.intro
        is_label = 0 < len(intro.split()) <= 8 and not self.use.cued and not wording.INFERS.search(intro)
        is_label = is_label and not wording.NO_LABEL.search(intro) and self.use.before.startswith(intro)
        is_derivative = "′" in show(self.use.clause.sides[0])
        return is_function and is_label and self.is_alone and self.is_in_running_text and not is_derivative

    @property
    def explains_a_word(self) -> bool:
        return self.is_in_running_text and self.is_alone and bool(wording.DEFINES_A_WORD.search(self.words))

    @property
    def is_a_criterion(self) -> bool:
        """It is what a word is defined to mean, and so holds only of the things that the word fits."""
        if self.block in ("proof", "theorem") or is_derivation(self.use.clause) or self.use.role == "name":
            return False
        is_asked = re.search(r"\b(if|iff|whenever|provided|such that|satisf\w+)\b", self.use.before)
        return self.scopes.list_role == "mention" or bool(is_asked and self.block == "definition")

    @property
    def is_about_one_point(self) -> bool:
        """As in "they agree at $x$, that is, $g(x) = f(x)$"."""
        is_applied = self.defined and self.defined[1] and self.is_alone and not self.is_displayed
        return bool(is_applied and wording.AT_ONE_POINT.search(self.words))

    @property
    def names_the_subject(self) -> bool:
        """As in "then $Z = X + Y$ is bounded"."""
        has_a_law = [sign.text for sign in self.use.clause.relations] == ["=", "∼"]
        return has_a_law or (not self.is_displayed and bool(wording.PREDICATE.match(self.use.rest)))

    @property
    def is_asserted_here(self) -> bool:
        """After "here", a formula explains a symbol only if one stands on its left."""
        is_compound = self.use.lead.endswith("here") and not subjects(self.node.kids[0]) and self.is_alone
        is_own_word = not self.use.lead.endswith("where")
        return is_own_word and not self.defined and (is_compound or self.use.lead.endswith(": here"))

    @property
    def rewrites(self) -> bool:
        """After "write", an equation with no lone symbol on either side defines nothing."""
        return bool(re.search(r"writ(e|ing)$", self.use.lead)) and not any(map(subjects, self.node.kids))

    @property
    def is_named_in_passing(self) -> bool:
        """As in "the residual is $e = y - Xb$"."""
        is_plain = self.is_alone and not self.is_displayed and self.block not in ("theorem", "definition")
        is_formula = self.defined and free_names(self.node.kids[1]) and not atom_of(self.node.kids[1])
        if not is_plain or not self.defined or not is_formula or wording.PROVISO.match(self.use.rest):
            return False
        # Whatever the words, the first formula for a function that nothing has spoken of brings it in.
        is_named = wording.NAMES_IN_PASSING.search(self.use.lead) or (self.defined[1] and self.introduces_its_symbol)
        is_named = is_named and not wording.SPECULATES.search(self.words)
        return bool(is_named and (self.may_define or self.use.lead.endswith(" at")))

    @property
    def declares_a_range(self) -> bool:
        """As in "at a rate $0 < q < 1$", where the text first speaks of `q`."""
        clause, names = self.use.clause, bound_names(self.node)
        is_member = (
            self.node.text == "∈"
            and not free_names(self.node.kids[1])
            and "[" in show(clause.sides[1]).replace("(", "[")
        )
        is_range = is_member or (is_plain_range(clause) and free_names(self.node) == names)
        is_new = all(self.scopes.usage.first_use.get((name, clause.region[0])) is clause for name in names)
        is_plain = self.block not in ("definition", "aside") and not wording.NO_DECLARATION.search(self.words)
        is_plain = is_plain and not re.search(
            r"(^|\b(that|to|of|[oi]n|at|near|above|below|from|over|\w+side))$", self.use.lead
        )
        return bool(names - set("xyz") and is_range and is_new and is_plain and not clause.displayed)

    @property
    def ends_an_assertion(self) -> bool:
        """As in "the maximum is $A$", where a proof or a theorem has nothing else to say."""
        use = self.use
        is_last = re.match(r"$|for (all|any|every|each) ", use.rest) and (
            wording.LEADS_UP.search(use.lead) or (self.block == "theorem" and re.search(r"\w{4}s$", use.lead))
        )
        is_said = (is_last or wording.HOLDS.match(use.rest)) and not use.aside
        is_plain = all(sign.text in "=<≤≥>" for sign in use.clause.relations) and not wording.WAVERS.search(self.words)
        is_new = self.may_define and self.block == "proof"
        is_apt = self.block in ("proof", "theorem", "assumption") or (
            (use.over or use.lead.endswith((":", "sense that"))) and not self.defined
        )
        return bool(is_apt and is_said and is_plain and not is_new)

    @property
    def is_about_a_witness(self) -> bool:
        """It holds "for some $c$", and would be checked for every `c`."""
        is_said = re.match(r"(, )?for some (\w+ ){0,3}◦", self.use.rest)
        return bool(
            is_said and self.is_alone and self.block != "theorem" and self.scopes.singled & free_names(self.node)
        )

    @property
    def spells_out_words(self) -> bool:
        """As in "the noise is centred, that is, $A$", or "recall that $L(w) = ...$"."""
        if not self.is_alone or self.block not in ("", "aside") or self.scopes.references:
            return False
        is_recalled = self.defined and re.fullmatch(r"(\w+ )?(recall|remember) (, )?that( :)?", self.use.before)
        is_worded = wording.SPELLS_OUT.search(self.use.before) and not wording.INFERS.search(self.use.before)
        return bool(is_worded or (is_recalled and self.may_define))

    @property
    def is_made_so(self) -> bool:
        """As in "the learner plays $x_t = ...$". Nor is there anything to derive a minimiser from."""
        if self.position or not self.defined or self.block in ("proof", "theorem"):
            return False
        is_chosen = wording.MAKES_SO.search(self.use.lead) and not wording.INFERS.search(self.use.before)
        return bool(is_chosen or (self.is_alone and self.node.kids[1].text in ("argmin", "argmax")))

    @property
    def is_demanded(self) -> bool:
        clause = self.use.clause
        is_plain = self.is_alone or "=" not in [sign.text for sign in clause.relations]
        return is_plain and self.block != "theorem" and bool(wording.DEMANDS.search(self.use.intro))

    @property
    def is_quoted(self) -> bool:
        is_said = self.is_alone and self.block != "theorem" and wording.QUOTES.search(self.use.before)
        is_applied = re.search(r"^\w+ing |\b(so|thus|hence|therefore)\b", self.use.before) or self.scopes.references
        is_in_library = self.is_displayed and wording.NAMES_RESULT.search(self.use.before)
        return bool(is_said and not self.is_algebra and not is_applied and not is_in_library)

    @property
    def says_what_it_is(self) -> bool:
        """As in "the update is ..." and "the density is $f(x) = ...$", where there is nothing to derive it from."""
        if self.position or self.node.text != "=" or self.block == "theorem":
            return False
        if wording.INFERS.search(re.sub(r"^then (?=(the|our) )", "", self.use.before)):
            return False
        if self.block != "proof" and wording.SETS_OUT_NOW.search(self.use.intro):
            return True
        block, heads = (
            self.scopes.block,
            {atom.name for atom in subjects(self.node.kids[0])[:1] if "′" not in atom.name},
        )
        known = [fact.node if fact.step else fact.node.kids[0] for fact in block.facts if fact.step or fact.defines]
        is_goal = block.theorem and any(self.node.kids[0] in step.node.kids for step in block.theorem.conclusions)
        is_new = heads.difference(ORDERS, *map(free_names, known)) and not is_goal
        return bool(is_new and self.is_alone and not self.is_algebra and wording.SAYS_WHAT.search(self.use.intro))

    @property
    def is_repeated(self) -> bool:
        """It was a step, or was passed over, where it first stood."""
        known = (fact for fact in self.scopes.block.facts if fact not in self.scopes.block.suspended)
        return any(fact.node == self.node and fact.kind in ("step", "stated") and not fact.provided for fact in known)

    @property
    def tells_when_its_case_holds(self) -> bool:
        """As in "$u = 0$ whenever B", within the case `u = 0`, from which it would follow whatever `B` is."""
        cases = (fact for fact in self.scopes.block.facts if fact.role in ("case", "name", "suppose"))
        has_proviso = wording.PROVISO.match(self.use.rest) or wording.OPENS_WITH_PROVISO.match(self.use.before)
        is_lone = has_proviso and self.is_alone and self.block != "theorem"
        return bool(is_lone and any(fact.node == self.node for fact in cases))

    @property
    def is_under_if(self) -> bool:
        """As in "If A, or equivalently B, then C"."""
        before = re.sub(r"^if (, )?for (all|any|every|each) ◦ (, )?we have$", "if", self.use.before)
        is_open = re.match(r"(if|suppose|assume)\b(?!.*\b(then|we|holds)\b)", before)
        return bool(is_open and self.block == "theorem" and re.search(r"\bthen\b", self.use.rest))

    @property
    def restates_a_supposition(self) -> bool:
        """As in "Suppose that $f$ is smooth, that is, for all $x$ we have"."""
        said = r"(we )?(suppose|assume)\b(?!.*\b(then|so|hence|thus|⇒)\b).*\b(ie|that is|meaning|in the sense that)\b"
        return self.is_alone and bool(re.match(said, self.use.before))

    @property
    def is_concluded(self) -> bool:
        """As in "then the method with $h = 1$ satisfies"."""
        is_said = re.search(
            r"\bthen\b(?!.*\b(if|that|which|suppose|assum\w+|exists?)\b).* satisf(y|ies)$", self.use.before
        )
        return bool(is_said and self.is_displayed)

    @property
    def is_algebra(self) -> bool:
        """Sides in the same symbols are worth checking, whoever said it."""
        left, right = map(free_names, self.node.kids)
        return left == right and not is_update(self.node)

    @property
    def is_an_identity(self) -> bool:
        """An equation in plain numbers, which no word supposes, denies or sets out to solve."""
        use, node = self.use, self.node
        is_said = (use.role in ("claim", "reason") and not use.aim) or use.is_neutral
        if not is_said or (node.kind, node.text) != ("relation", "=") or not free_names(node) or not self.is_algebra:
            return False
        is_plain = all(name.islower() for name in free_names(node)) and not slot_names(node)
        is_doubted = use.hedge or wording.WAVERS.search(self.words) or wording.SOLVES.search(self.words)
        return is_plain and not is_doubted and not any(map(subjects, node.kids))

    @property
    def is_only_shown(self) -> bool:
        """No word asserts the inequality. So it may be a condition, an event or a goal, in words that no table has."""
        use = self.use
        is_bare = self.is_alone and self.node.text in "<≤≥>" and use.role == "claim" and self.block != "theorem"
        is_asserted = wording.ASSERTS.search(use.before) or not re.search(r"\w\w", use.before) or self.scopes.references
        return is_bare and not use.clause.goes_on and (not is_asserted or bool(wording.NAMES_DEMAND.search(use.before)))

    @property
    def describes_members(self) -> bool:
        """In "let $S$ be the set of points where $A$", `A` is a fact only if it speaks of `S`."""
        if not wording.DELIMITS.search(self.use.before) or self.node.text in "≔≕":
            return False
        first = next(part for part in self.scopes.sentence if isinstance(part, MathClause))
        return first is self.use.clause or not free_names(parse(first.sides[0])) & free_names(self.node)

    @property
    def is_called_a_rule(self) -> bool:
        use, is_rule = self.use, is_update(self.node)
        is_named = wording.NAMES_RULE.search(use.lead) and (is_rule or self.defined)
        is_plain = use.is_neutral and is_rule and not wording.SPECULATES.search(use.before)
        return bool(is_named or is_plain) and not wording.UNSETTLED.search(use.before)

    @property
    def is_checked(self) -> bool:
        """Outside proofs and theorems, a lone relation in the running text is only taken note of."""
        use, clause, sign = self.use, self.use.clause, self.node.text
        if sign in "∈∉∼↦←" or not (sign in CHECKED or clause.displayed) or (sign == "→" and _is_no_limit(clause)):
            return False
        inside = any(block.opening.kind in ("proof", "theorem") for block in self.scopes.blocks)
        is_remark = use.aside and clause.sides[0] and (use.role != "claim" or (use.lead != "and" and _is_range(clause)))
        is_chain = not self.is_alone and (use.cued or not is_plain_range(clause))
        return inside or (clause.displayed and not is_remark) or is_chain

    @property
    def lists_values(self) -> bool:
        """As `k = 1, 2, 3` and `1 ≤ i ≤ n` do."""
        clause, values = self.use.clause, self.node.kids[1]
        if self.node.text == "=" and values.kind == "list":
            return "…" in show(values.items) or self.node.kids[0].text in tuple(INDEX_LETTERS)
        is_span = len(clause.sides) == 3 and show(clause.sides[0]) in ("0", "1") and is_plain_range(clause)
        return is_span and show(clause.sides[1]) in tuple(INDEX_LETTERS) and not self.use.cued


def _is_no_limit(clause: MathClause) -> bool:
    """`f : A → B`, `X → Y → Z`, or the `n → ∞` beside a limit."""
    left = parse(clause.sides[0])
    is_path = len(clause.relations) > 1 and all(parse(side).kind == "symbol" for side in clause.sides)
    is_regime = left.kind == "symbol" and show(clause.sides[1]) in ("∞", "+ ∞", "0", "0^+")
    return is_path or is_regime or left.kind in ("such", "empty")


def _is_range(clause: MathClause) -> bool:
    """Such as the `t > 0` that trails a display."""
    is_short = all(len(side) <= 3 for side in clause.sides[1:])
    return is_domain(clause) and is_short and all(sign.text != "=" for sign in clause.relations)


# The formula's role (or any), a test, and the link's role. The first row that applies decides.
_RULES: list[tuple[str, Callable[[ChainLink], object], Role]] = [
    ("", lambda link: link.node.text in "≔≕", "name"),
    ("", lambda link: link.is_a_criterion or (link.is_about_one_point and link.block == "definition"), "mention"),
    ("", lambda link: link.describes_members and not (link.use.role == "name" and link.defined), "mention"),
    ("name", lambda link: link.is_about_one_point, "suppose"),
    ("claim", lambda link: link.is_about_one_point and link.may_define and link.block != "theorem", "recall"),
    ("", lambda link: link.defined and (link.use.role == "name" or link.block == "definition"), "name"),
    ("", lambda link: link.block == "definition" or link.explains_a_word, "mention"),
    # What is yet to be shown does not define its left side.
    ("claim", lambda link: link.use.aim and link.may_define and re.search("show|prov", link.use.before), "mention"),
    ("mention", lambda link: link.is_named_in_passing and wording.INFERS.search(link.use.before), "recall"),
    ("mention", lambda link: link.is_named_in_passing, "name"),
    ("claim", lambda link: link.names_the_subject and link.may_define, "name"),
    ("claim", lambda link: link.is_set_out or link.follows_a_label, "name"),
    ("name", lambda link: link.position and link.block == "theorem", "suppose"),
    ("", lambda link: link.block == "assumption", "suppose"),
    ("suppose", lambda link: link.is_concluded, "claim"),
    ("suppose", lambda link: link.position and is_derivation(link.use.clause) and link.block != "theorem", "claim"),
    ("name", lambda link: is_plain_range(link.use.clause) and link.use.lead.endswith(("where", "with")), "name"),
    ("name", lambda link: link.position and link.use.lead.endswith("with") and not link.is_displayed, "recall"),
    ("name", lambda link: link.position and (link.is_displayed or link.use.clause.relations[0].text in "=≔"), "claim"),
    ("name", lambda link: link.is_main_display and link.node.text != "=", "claim"),
    ("name", lambda link: link.is_displayed and link.rewrites, "claim"),
    ("name", lambda link: (link.block == "proof" or link.is_main_display) and link.is_asserted_here, "claim"),
    ("claim", lambda link: link.lists_values or link.tells_when_its_case_holds, "mention"),
    ("claim", lambda link: link.block != "theorem" and not link.use.cued and link.may_define, "name"),
    ("claim", lambda link: link.block != "theorem" and link.introduces_its_symbol and link.may_define, "name"),
    ("claim", lambda link: not link.use.cued and link.is_in_running_text and is_update(link.node), "recall"),
    ("claim", lambda link: link.defined and link.is_alone and wording.EXHIBITS.search(link.use.lead), "name"),
    ("claim", lambda link: link.is_under_if, "case"),
    ("claim", lambda link: link.block == "theorem" and wording.IN_AN_EQUIVALENCE.search(link.use.before), "mention"),
    ("claim", lambda link: link.restates_a_supposition, "suppose"),
    ("claim", lambda link: link.use.lead.endswith("or") and " either " in f" {link.use.before}", "mention"),
    ("claim", lambda link: link.is_demanded or link.is_quoted or link.says_what_it_is or link.is_made_so, "recall"),
    ("claim", lambda link: link.is_about_a_witness or link.spells_out_words, "recall"),
    ("reason", lambda link: link.is_repeated, "recall"),
]  # fmt: skip
