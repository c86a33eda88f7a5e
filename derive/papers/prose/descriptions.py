"""Facts that are written in words: "a positive integer $n$", "$X_1, \\dots, X_n$ are independent"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from derive.papers.math.atoms import Atom, letter_of, subjects
from derive.papers.math.evidence import whole
from derive.papers.math.items import show
from derive.papers.math.layout import MathClause, Part
from derive.papers.math.syntax import EMPTY, MathNode, bound_names, free_names, inside_of, parse
from derive.papers.prose import wording
from derive.papers.prose.properties import written
from derive.papers.prose.qualities import with_general_member

_RANGES = {
    r"positive integers?": r"\mathbb{N}_+",
    r"(non ?negative integer|natural number)s?": r"\mathbb{N}",
    r"integers?": r"\mathbb{Z}",
    r"non ?negative(?! definite)": r"[0, \infty)",
    r"non ?positive": r"(-\infty, 0]",
    r"positive(?! semi| definite)": r"(0, \infty)",
    r"negative(?! semi| definite)": r"(-\infty, 0)",
    r"(reals?|(any|arbitrary) number)(?! (\w+ )*(matri|vector))": r"\mathbb{R}",
}
KINDS = {
    word: kind
    for kind, words in {
        "random": "random independent iid",
        "fixed": "fixed constant constants deterministic integer integers",
        "vector": "vector vectors",
        "matrix": "matrix matrices operators",
        "scalar": "scalar scalars",
        "set": "set sets event events subset subsets matching matchings",
        "function": "function functions",
        "superscript": "superscript",
    }.items()
    for word in words.split()
}
# Nouns and adjectives for what does not multiply as real numbers do.
_NOT_REAL = re.compile(r"\b(complex|quaternions?|permutations?|elements?|linear (map|transformation|operator)s?)\b")
_SIZED = "sized"
_ADJECTIVES = (
    r"(?:(?:an?|some|any|the|all|two|three|arbitrary|given|mutually|strictly|real|complex|valued|fixed|independent|iid"
    r"|(?:drawn|sampled)(?= iid)|(?:square )?integrable|cent(?:r|er)ed|zero mean|mean zero|jointly|bernoulli|rademacher"
    r"|deterministic|positive|negative|non ?negative|non ?positive|non ?zero|random|square|symmetric|hermitian|psd"
    r"|semi|(?:semi)?definite|invertible|non ?singular"
    r"|finite|perfect|maximum|maximal|disjoint|non ?empty"
    rf"|orthogonal|diagonal|stochastic|bounded|linear|unit|{_SIZED}) )*"
)
_NOUN = (
    r"(?:integer|natural number|number|real|constant|variable|vector|index|indices|matrix|matrices|scalar|quaternion"
    r"|(?<=independent )(?:reward|sample|observation|draw)|(?<=iid )(?:reward|sample|observation|draw)|event"
    r"|(?:sub)?set|matching|operators|(?<=linear )(?:map|transformation|operator)|permutations|group element"
    r"|elements?(?= of (?:an?|the) (?:\w+ ){0,2}(?:group|ring|algebra)))s?"
)
# These nouns say what a number is for, and not which one it is.
_ANY_OF_A_KIND = (
    rf"(?:{_NOUN} |(?:point|dimension|radius|scale|level|(?:sample )?size|time|round|horizon|threshold|tolerance)s? )?"
)
_AFTER = re.compile(rf"(?:(?:be|is|are|denotes?) {_ADJECTIVES}|(?=\w){_ADJECTIVES})(?:{_NOUN} )?(?:in $)?")
_APPOSITION = re.compile(rf"(?:(?:be|is|denotes?) the (?:\w+ ){{1,5}})?, (an? {_ADJECTIVES}{_NOUN} )(?:$|, |and )")
# In "$n$ independent variables", the words are not about `n`.
_COUNTS = tuple("nmkdNMKT")
_COUNTED = re.compile(rf"{_ADJECTIVES}{_NOUN}(?<=s) |(?:random|independent|iid) ")
_SAMPLE = re.compile(
    r"(?:be|are|is|denote) (?:an? )?(?:iid (?:random )?(?:samples?|draws)|random sample|(?:iid|independent) copies)"
    r" (?!.*without)((?:from|of) $)?"
)
_WEAKER = re.compile(
    r"(wise|conditionally|linearly|not|necessarily) independent|independent (?:\w+ )*(given|cond\w+) "
    r"|independent (of|from) "
)
_INDEPENDENT = re.compile("[U-Z]⊥⊥?[U-Z]")
_BETWEEN = ("and ", ", ", ", and ")
_BEFORE = re.compile(rf"(?<!\w){_ADJECTIVES}(?:{_NOUN}|(?<!not )(?:non ?)?(?:positive|negative)) $")
# What is computed from a sample is random.
_FROM_DATA = (
    r"(?:(?:empirical|sample|training|estimated|observed|data dependent)(?: \w+){1,2}|estimat(?:e|or)s?|samples?"
    r"|observations?|noise|statistic|output|stopping times?)"
)
_IS_FROM_DATA = re.compile(
    rf"(?:(?:be|is|are|denotes?|for|,) (?:the |an? |its |our )?(?:(?!and |we )\w+ )??{_FROM_DATA}"
    r"|(?:be |is |are )?(?:drawn|sampled|computed from|estimated from|returned by|learned"
    r"|depends? on the (?:sample|data))) "
)
_MATRIX = (
    r"(?:(?!(?:of|in|by|with|for|to|on|from|and|or|times|that|then) )\w+ ){0,3}"
    r"(?:matri(?:x|ces)|hessians?|jacobians?|laplacians?|projections|projectors?)"
)
_IS_MATRIX = re.compile(
    rf"(?:be|is|are|denotes?) (?:{_MATRIX} (?!norm|entr|product)|{_SIZED} (?:and |, |$))"
    rf"|(?:the|an?) {_MATRIX} (?:of |and |, |$)"
)
_HAS_EITHER_SIGN = re.compile(
    r"(?:[\w,]+ ){0,4}(?:(?:either|any|arbitrary) sign|(?:may|can|possibly) (?:be )?negative"
    r"|not necessarily positive) "
    r"|(?:be|is|are) (?:(?!log )\w+ ){0,3}(?:gaussians?|normal(?:ly|s)?|rademacher|noise) (?!density|kernel|cdf)"
)
_NAMED_FROM_DATA = re.compile(rf"\b(?!(?:(?<=and )|(?<=we )|(?<=to ))estimate ){_FROM_DATA} $")
_ANY_NORM = re.compile(r"\b(an?|any|some|every|arbitrary|general|given) norm ◦|◦ \w+ (an?|any|some) (arbitrary )?norm")
_NORMS = {"1": r"1|manhattan", "∞": r"∞|\bsup|supremum|\bmax|maximum|uniform|infinity", "": r"\b[pq]|_[pq]|variation"}
_NAMES_OPERATOR = re.compile(r"\b(?<!linear )(operators?|contractions?|apply|applying) (, )?$")
_IS_OPERATOR = re.compile(
    r"(?:be|is|are|denotes?) (?:an? |the )?(?:(?!linear|of )\w+ ){0,3}(?:operator|contraction)s? (?!norm)"
)
_OPTIMISES = re.compile(
    r"(?:(?:be|is|denotes?) (?:an?|the|any) (?:(?:unique|global|exact) |\w+ (?=that|which|with|\w+ing))?"
    r"|(?:be|is) (?:obtained|found|defined|chosen|computed) (?:by|to) |to )?(?:that |which )?"
    r"(?:(?P<verb>min|max)imi[sz](?:es?|ing|er of)|(?:attain|achieve)s? the (?P<noun>min|max)imum of"
    r"|with the (?P<adjective>smallest|lowest|least|largest|highest|greatest)) "
)


@dataclass(frozen=True)
class Description:
    clause: MathClause
    atoms: tuple[Atom, ...]
    kinds: frozenset[str]
    fact: MathNode | None


def _written(latex: str) -> MathNode:
    return parse(written(latex))


def _with_sizes_as_words(parts: list[Part]) -> list[Part]:
    """In "$d \\times d$ matrices" and "$d$-dimensional vectors", the formula is an adjective."""
    found: list[Part] = []
    for part in parts:
        if isinstance(part, MathClause) and not part.relations and any(item.text == "×" for item in part.sides[0]):
            found.append(_SIZED)
        elif part == "dimensional" and found:
            found[-1] = _SIZED
        elif (
            isinstance(part, MathClause) and found[-1:] == ["by"] and found[-2:-1] and isinstance(found[-2], MathClause)
        ):
            found[-2:] = [_SIZED]
        else:
            found.append(part)
    return found


def _with_iid(parts: list[Part]) -> list[Part]:
    for k in (k for k, part in enumerate(parts) if part == "independent"):
        for rest in (
            ["identically", "distributed"],
            ["and", "identically", "distributed"],
            [",", "identically", "distributed"],
        ):
            if parts[k + 1 : k + 1 + len(rest)] == rest:
                return _with_iid([*parts[:k], "iid", *parts[k + 1 + len(rest) :]])
    return parts


def _with_those_before(last: MathNode, clauses: list[MathClause], gaps: list[str]) -> MathNode:
    """The list `X, Y, Z`, for "$X$, $Y$ and $Z$"."""
    items, start = last.items, len(clauses)
    while start and gaps[start] in _BETWEEN and not (gaps[start] == ", and " and start == 1):
        clause = clauses[start - 1]
        is_listed = gaps[start - 1] in _BETWEEN or re.search(
            r"(^|let|that|if|suppose|assume|variables|since) ?$", gaps[start - 1]
        )
        if not is_listed or any(sign.text != "∼" for sign in clause.relations) or not subjects(parse(clause.sides[0])):
            break
        items, start = (*clause.sides[0], *written(","), *items), start - 1
    return last if any(item.text == "…" for item in items) else parse(items)


def _optimum(point: MathNode, space: MathNode | None, gaps: list[str], clauses: list[MathClause]) -> MathNode | None:
    """From "$x$ minimises $f(y)$ over $y \\in S$"."""
    if gaps[0].endswith("the value of ") and len(clauses) > 1:
        return _optimum(point, space, gaps[1:], clauses[1:])
    if not clauses or not (best := _OPTIMISES.fullmatch(gaps[0])) or clauses[0].relations:
        return None
    objective, letter = whole(clauses[0]), letter_of(point.text or " ")
    if len(clauses) > 1 and gaps[1] in ("over ", "among ", "over all ", "among all "):
        domain = whole(clauses[1])
        if not clauses[1].relations and domain.text != letter:
            domain = MathNode("relation", "∈", (MathNode("symbol", letter), domain))
    elif not re.fullmatch(r"|, and (let|fix) |, and ", gaps[1]) or point.kind != "symbol":
        return None
    elif letter in free_names(objective) - {point.text} or len(letter := _index_of(objective, point)) == 1:
        # "Let $\hat\beta$ minimise $F(\beta)$".
        domain = MathNode("relation", "∈", (MathNode("symbol", letter), space)) if space else MathNode("symbol", letter)
    else:
        return None
    sense = best["verb"] or best["noun"] or ("min" if best["adjective"] in ("smallest", "lowest", "least") else "max")
    search = MathNode("operator", f"arg{sense}", (domain, EMPTY, objective))
    return MathNode("relation", "∈", (point, search)) if bound_names(domain) & free_names(objective) else None


def _index_of(family: MathNode, point: MathNode) -> str:
    return "".join(index.text for atom in subjects(family) for index in atom.below if index != point)


def _has_independent_rows(before: str, after: str) -> bool:
    if before.endswith("rows of ") and after.startswith("are independent "):
        return not _WEAKER.search(after.partition("◦")[0])
    return bool(re.match(rf"(?:be |is )?{_ADJECTIVES}matrix (?:in ◦ )?with independent rows (?:, |and |$)", after))


def _is_from_data(before: str, after: str) -> bool:
    is_size = re.search(r"\b(sample (size|complexity|space)|number of|level|variance)", before[-24:] + after[:40])
    return not is_size and bool(_IS_FROM_DATA.match(after) or _NAMED_FROM_DATA.search(before))


def _is_arbitrary(clause: MathClause, before: str, after: str) -> bool:
    """Whether the words leave the symbol free to be anything of its kind."""
    if re.match(r"(be|is|are|denotes?|that|which|with|minimi\w+|maximi\w+|solves?|satisf\w+) ", after):
        said = re.fullmatch(rf"(?:be|is|are) {_ADJECTIVES}{_ANY_OF_A_KIND}(?:numbers? )?(?:, |and |then |let )*", after)
        return bool(said or (after.startswith("satisf") and re.search(r"\b(any|every|each|all) $", before)))
    if re.search(r"\b(some|exists?|there|suitable|appropriate)\b", before) or re.match(
        r"(large|small|suff|big|close|near|such|even|odd)", after
    ):
        return False
    opener = (
        "all|any|every|each|for|let|fix|^,|and|in(?= dimension)|at(?= scale| level)"
        + "|if|when|whenever|provided|that|then|suppose|assume|given|have|^" * bool(clause.relations)
    )
    return bool(re.search(rf"(?<!\w)(?:{opener}) ?{_ADJECTIVES}{_ANY_OF_A_KIND}$", before))


def _named_norm(parts: list[Part]) -> str | None:
    """The subscript of the one norm that the sentence names, or "" for one that has none here."""
    words = (show(part.sides[0]) if isinstance(part, MathClause) else part for part in parts)
    text = " ".join(word for word in words if isinstance(word, str))
    named = [order for order, name in _NORMS.items() if re.search(rf"(?:{name})\}}? norm", text)]
    return None if not named else named[0] if text.count("norm") == 1 and " or " not in text else ""


def descriptions(parts: list[Part], in_theorem: bool) -> Iterator[Description]:
    parts = _with_sizes_as_words(_with_iid(parts))
    positions = [k for k, part in enumerate(parts) if isinstance(part, MathClause)]
    clauses = [part for part in parts if isinstance(part, MathClause)]
    gaps = [
        "".join(f"{word} " for word in parts[start + 1 : end] if isinstance(word, str))
        for start, end in zip([-1, *positions], [*positions, len(parts)], strict=True)
    ]
    for k, clause in enumerate(clauses):
        subject = with_general_member(parse(clause.sides[0]))
        is_counted = _COUNTED.match(gaps[k + 1]) or gaps[k].endswith(("samples ", "observations "))
        if not clause.relations and subject.text in _COUNTS and is_counted:
            yield Description(clause, subjects(subject), frozenset({"particular"}), None)
            continue
        if (sample := _SAMPLE.match(gaps[k + 1])) and not _WEAKER.search(gaps[k + 1]) and not clause.relations:
            source = [whole(each) for each in clauses[k + 1 : k + 2] if sample[1] and each.sides == [subject.items[:1]]]
            yield Description(clause, subjects(subject), frozenset({"random"}), MathNode("independent", "", (subject,)))
            yield Description(clause, (), frozenset(), MathNode("identical", "", (subject, *source)))
        if (
            _INDEPENDENT.fullmatch(show(clause.sides[0]))
            and not clause.relations
            and re.search(r"\b(let|suppose|assume|where|since)( that)? $", gaps[k])
        ):
            both = (clause.sides[0][0], *written(","), clause.sides[0][-1])
            yield Description(clause, (), frozenset(), MathNode("independent", "", (parse(both),)))
        if _has_independent_rows(gaps[k], "◦ ".join(gaps[k + 1 : k + 3])):
            yield Description(clause, (), frozenset(), MathNode("rows", "", (parse(clause.sides[0][:1]),)))
        among = parse(clause.sides[1]) if [sign.text for sign in clause.relations] == ["∈"] else None
        is_plain = among or not clause.relations
        if is_plain and (optimum := _optimum(subject, among, gaps[k + 1 : k + 4], clauses[k + 1 : k + 4])):
            yield Description(clause, (), frozenset(), optimum)
        if re.match(r"(?:be|is|denotes?) (?:the )?(?:\w+ )?identity (?!map|func|elem)", gaps[k + 1]) or gaps[
            k
        ].endswith("identity matrix "):
            yield Description(clause, subjects(subject), frozenset({"matrix"}), None)
        if re.search(r"(filtration|algebras?|fields?) $", gaps[k]) or re.match(
            r"(be|is) (an?|the) (\w+ )?filtration", gaps[k + 1]
        ):
            yield Description(clause, subjects(inside_of(parse(clause.sides[0][:1]))), frozenset({"information"}), None)
        if show(clause.sides[0]) == "‖·‖":
            order = _named_norm(parts)
            if order is not None or _ANY_NORM.search(f"{gaps[k]}◦ {gaps[k + 1]}"):
                yield Description(clause, (Atom(order or ""),), frozenset({"any norm"}), None)
        if _NAMES_OPERATOR.search(gaps[k]) or _IS_OPERATOR.match(gaps[k + 1]):
            named = subject.kids[0] if subject.kind in ("such", "run") else subject
            yield Description(clause, subjects(named), frozenset({"operator"}), None)
        if not _is_arbitrary(clause, gaps[k], gaps[k + 1]):
            yield Description(clause, subjects(subject), frozenset({"particular"}), None)
        if _is_from_data(gaps[k], gaps[k + 1]):
            yield Description(clause, subjects(subject), frozenset({"random"}), None)
        # In "$A$ and $B$ are ...", the words after the last formula are about each.
        shared_gap = next((gap for gap in gaps[k + 1 :] if gap not in _BETWEEN), "")
        is_plural = re.match(r"are |be (?!an? |the )", shared_gap) and not clause.relations
        about = shared_gap if is_plural else gaps[k + 1]
        names_next = about.endswith("matrix ") and k + 1 < len(clauses) and not re.match("be|is|den", about)
        if _IS_MATRIX.match(about) and not names_next and not re.search(r"\b(of|in) $", gaps[k]):
            yield Description(clause, subjects(subject), frozenset({"matrix"}), None)
        if _HAS_EITHER_SIGN.match(about) and subjects(subject):
            yield Description(clause, (), frozenset(), MathNode("relation", "∈", (subject, _written(r"\mathbb{R}"))))
        after = _AFTER.match(gaps[k + 1])
        # "For matrices $A$ and $B$".
        start = next(j for j in range(k, -1, -1) if not j or gaps[j] not in _BETWEEN or clauses[j - 1].relations)
        before = _BEFORE.search(gaps[start])
        before = before if before and (start == k or (before[0].endswith("s ") and not clause.relations)) else None
        after = _APPOSITION.match(gaps[k + 1]) or after
        following = after[after.lastindex or 0] if after else ""
        is_open = re.search(r"\b(of|whether) $", gaps[k]) or (not in_theorem and re.search(r"\b(if|when) $", gaps[k]))
        beyond = gaps[k + 1][len(following) :]
        is_open = is_open or wording.WEAKENS.match(beyond) or re.match(r"or |under $|with high ", beyond)
        if is_open or not re.search(rf"\b(be|is|are|denotes?|{_NOUN})\b", following):
            following = ""
        if not following and gaps[k + 1] in _BETWEEN and k + 1 < len(clauses) and not clause.relations:
            # "Let $n$ and $M$ be positive integers".
            shared = _AFTER.match(shared_gap)
            following = shared[0] if shared and re.match(rf"are |be (?!an? |the )|.*{_NOUN}(?<=s) ", shared[0]) else ""
        said = (before[0] if before else "") + following
        if any(sign.text == "∼" and sign.parts for sign in clause.relations):
            said += "independent " if re.search(r"_\{?[ijkt]", show(clause.sides[-1])) else "iid "
        if not said or not (names := subjects(subject)):
            continue
        kinds = frozenset(KINDS[word] for word in said.split() if word in KINDS)
        kinds -= {"fixed"} if wording.CONDITIONALLY.search("◦ ".join(gaps)) else set()
        is_noun = re.search(r"\b(an?|the|any|be|are|two|all)\b|s $", said)
        if not is_noun or any(sign.text != "⊂" for sign in clause.relations):
            kinds -= {"set"}  # As in "set $t = 1$", or "the event $X > 0$".
        kinds |= {"other"} if _NOT_REAL.search(said) and not kinds & {"matrix", "vector"} else set()
        yield Description(clause, names, kinds - {"vector"} if following.endswith("in ") else kinds, None)
        spaces = [_written(space) for words, space in _RANGES.items() if re.search(rf"\b{words}\b", said)][:1]
        spaces = [] if kinds & {"matrix", "other", "set"} else spaces
        last = next((j for j in range(k + 1, len(gaps)) if gaps[j] not in _BETWEEN), k + 1)
        if following.endswith("in ") and last < len(clauses) and not clauses[last].relations:
            spaces.append(parse(clauses[last].sides[0]))
        for space in spaces:
            yield Description(clause, names, frozenset(), MathNode("relation", "∈", (subject, space)))
        if re.search(r"\b(independent|iid)\b", said) and not _WEAKER.search(f"{gaps[k]}◦ {gaps[k + 1]}"):
            is_shared = re.match(r"are |be (?!an? |the )", following) or (before and before[0].endswith("s "))
            subject = _with_those_before(subject, clauses[:k], gaps[: k + 1]) if is_shared else subject
            yield Description(clause, names, frozenset(), MathNode("independent", "", (subject,)))
            yield from [Description(clause, (), frozenset(), MathNode("identical", "", (subject,)))] * ("iid" in said)
