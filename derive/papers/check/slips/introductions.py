"""Whether all that a paper has said about a step's symbols was read, so that no missing fact can excuse the step."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from derive.papers.check.problems import is_weighed
from derive.papers.check.slips.concordance import free_letters, letter_uses
from derive.papers.check.slips.differences import letters
from derive.papers.math.atoms import letter_of, subjects
from derive.papers.math.evidence import whole
from derive.papers.math.items import show
from derive.papers.math.layout import MathClause, Reference
from derive.papers.math.syntax import MEANS, MathNode, free_names, mentions_means
from derive.papers.prose.facts import PaperFact, PaperStep, whole_names
from derive.papers.prose.outline import Sentence
from derive.papers.prose.properties import OF_MATRICES
from derive.papers.prose.readings import TermReader
from derive.papers.prose.roles import words_of

MAX_SENTENCES, MAX_FACTS = 8, 8
# The stems of words that may state a fact, of any symbol and of each sort.
_OF_ANY = (
    r"small|large[r ]|enough|sufficient|close|near|approx|rough|neglig|at most|at least|less|greater|more than|exceed"
    r"|m(in|ax)im|optim|best|worst|root|sol[uv]|satisfying|such that|so that|cho[io]s|constrain|condition|requir|need"
    r"|want|must|should|would|iff|only|when (?!◦)|whenever|unless|until|equal|equivalen|equati|equilib|same (?!way"
    r"|token|manner)|add up|sums? to|setting|substitut|plug|assumption|hypothes|definition|construct|induct|above"
    r"|previous|earlier|recall|lemma|theorem|symmetry|generality|wlog|contradict|stronger|weaker|property|not |even "
    r"|odd |prime|divi[sd]|multiple|bit|binary|boolean|indicator|sign|between|respectively|ratio|average|number of"
    r"|size of|angle|claim|prove|because|since|provided|long as|(be|is|are|denotes?) the (?!identity|event)|denote by"
    r"|model"
)
_OF_RANDOM = (
    r"independen|correlat|orthogon|disjoint|exclusive|partition|iid|identical|cent[er]|normal|gauss|uniform|distribut"
    r"|densit|bernoulli|binomial|poisson|exponential|geometric|rademacher|mean|expect|varian|unbiased|martingale"
    r"|measurable|determin|constant|fixed|cop(y|ies)|standard|negative|positive|values|bounded|complement|subset"
    r"|contain|impl[iy]|noise|hoeffding|chernoff|bernstein|markov"
)
_OF_ARRAYS = (
    r"ortho|perpend|parallel|unit|normal|commut|diagonal|(upp|low)er triangular|project|idempot|eigen|singular value"
    r"|stochastic|permut|rotat|rank|kernel|null|span|basis|inverse|transpose|covariance|hessian|gradient|laplac|hermit"
    r"|adjoint|simplex|probabilit|distribut|weights|sorted|ordered|increas|decreas|monoton"
)
# These count for nothing where a fact of that name was taken from them.
_PROPERTIES = {"symmetric": "symmetric", "definite": "definite", "psd": "definite", "invertible": "invertible"}
_CONSTANTS = {*MEANS, *"deπEPI∞"}
# For each earlier step, whether it was verified or flagged.
Verdicts = Mapping[PaperStep, bool]


class Introductions:
    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self._sentences = sentences

    @cached_property
    def _numbers(self) -> dict[MathClause, int]:
        return {clause: number for number, each in enumerate(self._sentences) for clause in _clauses(each)}

    @cached_property
    def _first(self) -> dict[str, int]:
        """The sentence in which each letter is first printed."""
        clauses = reversed(self._numbers.items())
        return {letter: number for clause, number in clauses for side in clause.sides for letter in letters(side)}

    def are_read(self, step: PaperStep, has_arrays: bool, reader: TermReader, verdicts: Verdicts) -> bool:
        """The symbols must be new, so that a few sentences hold all that is known of them."""
        own = _letters(step.node)
        names, facts = set(own), []
        for fact in (*step.facts[::-1], *step.facts):
            if fact not in facts and _letters(fact.node) & names and not _is_any_law(fact.node):
                facts.append(fact)
                names |= _letters(fact.node)
        last = self._numbers.get(step.clause, -1)
        first = min((self._first.get(name, 0) for name in names), default=last)
        if not own or not 0 <= last - first < MAX_SENTENCES or step.hedge or not step.sure:
            return False
        sentences = [*self._sentences[max(0, first - 1) : last + 1]]
        # An earlier step that is left open may rest on what was not read.
        settled = {each.clause for each in verdicts} - {each.clause for each, is_so in verdicts.items() if not is_so}
        settled.add(step.clause)
        is_read = all(
            fact.step.clause in settled
            if fact.step
            else fact.node.kind == "property" or reader.fact(fact, "", fact.region[:4])
            for fact in facts
        )
        if not is_read or any(is_weighed(fact, step) for fact in facts):
            return False
        if sum(len(fact.names) > 1 for fact in facts) > MAX_FACTS:
            return False
        ranges = {node for fact in facts for node in (*fact.over, *(each.node for each in fact.provided))}
        taken = {fact.region for fact in facts} - {fact.region for fact in step.ignored} | {
            each.region for each in settled
        }
        mentions = [clause for sentence in sentences for clause in _clauses(sentence)]
        for sentence in sentences[:]:
            related = (each for each in _clauses(sentence) if each.relations and _letters(whole(each)) & names)
            left_out = [each for each in related if each.region not in taken and whole(each) not in ranges]
            if not all(self._is_idle(each, step, facts) for each in left_out):
                return False
            if not all(_is_interval(whole(each)) for each in left_out) and sentence is not sentences[-1]:
                sentences.remove(sentence)
        openings = (each for each in mentions if each not in settled or not (each.displayed or each is step.clause))
        defined = (_letters(fact.node) for fact in facts if fact.defines)
        if own.difference(*defined, *(letters(side) for each in openings for side in each.sides)):
            return False  # What it stands for has been left to the reader.
        return _is_closed(step, own, facts) and not any(_unread_words(step, facts, sentences, has_arrays))

    def _is_idle(self, clause: MathClause, step: PaperStep, facts: Sequence[PaperFact]) -> bool:
        """Whether a formula that was not taken as a fact could not help the step anyway."""
        node = whole(clause)
        if _is_any_law(node) or (_is_interval(node) and (_is_analytic(step) or show(node.kids[1].items)[0] == "ℝ")):
            return True
        if self._numbers[clause] == self._numbers[step.clause]:
            return clause.displayed and len(free_names(node)) > 1 and all(kid.height > 2 for kid in node.kids)
        # A value that the step does not put in, or what a later case or "for all" has replaced.
        is_value = node.text == "=" and node.kids[0].kind == "symbol" and node.kids[1].kind == "number"
        if is_value and all(node.kids[0].text in free_names(side) for side in step.node.kids):
            return True
        later = (fact for fact in facts if fact.role in ("case", "each") and fact.region > clause.region)
        return any(free_names(node) <= fact.names for fact in later)


def _clauses(sentence: Sentence) -> list[MathClause]:
    return [part for part in sentence.parts if isinstance(part, MathClause)]


def _is_any_law(node: MathNode) -> bool:
    return node.text == "∼" and node.kids[1].kind == "symbol"


def _is_interval(node: MathNode) -> bool:
    if node.text == "∈":
        return bool(re.match(r"[ℝ𝐑(\[]", show(node.kids[1].items)))
    return set(node.text) <= set("<≤≥>") and sum(bool(free_names(kid)) for kid in node.kids) == 1


def _is_analytic(step: PaperStep) -> bool:
    """An equation between smooth formulas that fails somewhere fails in every interval."""
    return step.node.text == "=" and not re.search(r"[|⌊⌈∑∏𝟙]|max|min|sup|inf|sqrt|arc|gn", show(step.node.items))


def _letters(node: MathNode) -> set[str]:
    """The free ones. What the subscript of a mean names is a random variable, and counts."""
    parts = node.kids if node.kind in ("relation", "property") else (node,)
    found = (letters(part.items) if mentions_means(part) else free_letters(part.items) for part in parts)
    return set().union(*found) - _CONSTANTS


def _is_closed(step: PaperStep, own: set[str], facts: Sequence[PaperFact]) -> bool:
    """Otherwise it may define a symbol, or state what is known of it."""
    defined = {fact.defines.partition("_")[0] for fact in facts if fact.defines}
    tied = {name for fact in facts if len(fact.names) > 1 and fact.kind != "step" for name in fact.names}
    left, right = map(_letters, step.node.kids)
    # Nothing is left to say of a symbol that stands for every real.
    arbitrary = {
        f.node.kids[0].text for f in facts if f.role == "each" and f.node.text == "∈" and f.node.kids[1].text == "ℝ"
    }
    if any(atom.name not in defined | arbitrary | (left & right) for side in step.node.kids for atom in subjects(side)):
        return False
    if left and right and (left ^ right) - defined - tied:
        return False
    # A fact about a function or a mean may be meant at other values, and a law says more than its moments.
    functions = {use.letter for use in letter_uses(step.node.items) if use.is_indexed or use.is_applied} & own
    general = (fact for fact in facts if not fact.defines and fact.kind != "step")
    if any(_is_general(fact.node, functions - defined) for fact in general):
        return False
    return not {name for name in functions - defined if letter_of(name) in "fghFGHϕφψΦΨℓ"}


def _is_general(node: MathNode, functions: set[str]) -> bool:
    if node.kind == "property":
        return node.text not in OF_MATRICES
    return node.text == "∼" or mentions_means(node) or (node.text != "∈" and bool(_letters(node) & functions))


def _unread_words(
    step: PaperStep, facts: Sequence[PaperFact], sentences: Sequence[Sentence], has_arrays: bool
) -> Iterator[str]:
    words = " ".join(words_of(sentence.parts) for sentence in sentences) + " "
    read = " ".join(fact.node.text for fact in facts if fact.node.kind == "property")
    stems = [_OF_ANY, *[_OF_RANDOM] * mentions_means(step.node), *[_OF_ARRAYS] * has_arrays]
    stems += [word for word, name in _PROPERTIES.items() if has_arrays and name not in read]
    stems += ["integer", "natural"] * (step.node.text != "=" and not whole_names(facts))
    yield from (found[0] for found in re.finditer(rf"\b({'|'.join(stems)})", words))
    yield from (part.label for sentence in sentences for part in sentence.parts if isinstance(part, Reference))
