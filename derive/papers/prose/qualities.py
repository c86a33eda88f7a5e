"""Finds the properties that a sentence gives a symbol: "$f$ is $L$-smooth", "with mean $0$", "$X \\sim N(0, 1)$"."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from unicodedata import normalize

from derive.papers.math.atoms import atom_of, letter_of, listed
from derive.papers.math.ellipses import template
from derive.papers.math.items import Item, Items, show
from derive.papers.math.layout import MathClause, Part
from derive.papers.math.syntax import MathNode, inside_of, parse
from derive.papers.prose.properties import MEANINGS, written

# In a pattern, `◦3` is the fourth formula of the sentence.
_C = r"◦(\d+)"
_OWN = r"(?:(?<=with )|(?<=and )|(?<=has )|(?<=have )|(?<=common )|(?<=, ))"
_OF_FUNCTIONS = {
    rf"{_C} strongly convex|strongly convex with (?:parameter|modulus|constant) {_C}": ("strongly convex", "convex"),
    r"(?<!quasi )(?<!log )convex(?! (?:set|hull|comb|conj|cone|body|subset|domain))": ("convex",),
    r"(?<!quasi )(?<!log )(?<!exp )concave": ("concave",),
    rf"{_C} smooth|smooth with (?:parameter|constant) {_C}"
    rf"|(?:has|with) (?:an? )?{_C} lipschitz (?:continuous )?gradients?": ("smooth",),
    rf"{_C} lipschitz(?! (?:continuous )?(?:gradient|hessian|deriv|smooth))"
    rf"|lipschitz (?:continuous |function )*with (?:lipschitz )?(?:constant|parameter) {_C}"
    rf"|{_C} contraction|contraction with (?:modulus|constant|factor) {_C}|non ?expansive": ("lipschitz",),
    r"(?<!non )(?<!strictly )increasing|non ?decreasing": ("increasing",),
    r"(?<!non )(?<!strictly )decreasing|non ?increasing": ("decreasing",),
    "strictly increasing": ("strictly increasing",),
    "strictly decreasing": ("strictly decreasing",),
    r"non ?negative (?:\w+ )?function": ("nonnegative function",),
    r"even function": ("even function",),
}
_OF_OTHERS = {
    r"(?<!skew )(?<!anti )symmetric": ("symmetric",),
    r"psd|positive semi ?definite|non ?negative definite|covariance matrix": ("semidefinite",),
    r"positive definite": ("definite",),
    r"invertible|non ?singular": ("invertible",),
    r"orthogonal (?:◦\d+ )?matri(?:x|ces)": ("orthonormal columns", "orthonormal rows"),
    "orthonormal columns": ("orthonormal columns",),
    "orthonormal rows": ("orthonormal rows",),
    r"idempotent|projection matrix": ("idempotent",),
    r"unit (?:norm )?vectors?": ("unit",),
    rf"(?:(?:values|bounded|lying|variables?) in|supported [io]n) (?:the interval )?{_C}|{_C} valued": ("values",),
    rf"{_OWN}(?:mean|expectation|expected value) {_C}|mean zero|zero mean|cent(?:r|er)ed(?! at| around)": ("mean",),
    rf"{_OWN}(?:finite )?variance {_C}|unit variance": ("variance",),
    rf"{_OWN}standard deviation {_C}": ("deviation",),
    r"standard (?:normal|gaussian)s?(?= $| (?:random )?variables?| ,| and)": ("standard",),
    rf"(?:lies?|lying|bounded|values) between {_C} and {_C}": ("between",),
    rf"{_C} bounded absolutely": ("bounded",),
    rf"bernoulli (?:random )?(?:variables? |trials )?with (?:parameter|mean|success probability) {_C}": ("coin",),
    rf"bernoulli {_C}": ("coin",),
    r"rademacher(?: (?:random )?(?:variables?|signs?)|(?= $))|random signs": ("sign",),
}
# Any other word before a property may weaken it, as in "weakly convex" and "one-sided Lipschitz".
_NEUTRAL = re.compile(
    r"(?:^|\b(?:be|is|are|denotes?|has|have|with|an?|the|any|some|and|also|both|again|still|thus|hence|therefore"
    r"|clearly"
    r"|itself|assumed|supposed|strictly|strongly|globally|jointly|uniformly|everywhere|monoton\w+|differentiable|real"
    r"|continuous|smooth|bounded|proper|closed|valued|(?:non ?)?(?:negative|(?:in|de)creasing)|positive|lipschitz"
    r"|convex|concave|even|fixed|given|known|unknown|arbitrary|general|measurable|function|finite|symmetric"
    r"|semicontinuous) |, )$"
)
_TABLES = [
    {re.compile(rf"(?<!\w)(?:{words})(?!\w)"): names for words, names in table.items()}
    for table in (_OF_FUNCTIONS, _OF_OTHERS)
]
_MOMENT = r"(?=(?:zero |common )?(?:mean|expectation|expected value|variance))"
# "By the convexity of the loss $f$".
_APPEAL = r"(?:^|(?:by|from|using|uses?|used|is|assume|and|,) )(?:the )?"
_OF = r" of (?:the (?:\w+ ){1,2})?(◦\d+)"
# Other ways to say the same, in turn.
_PLAINER = {
    r"(◦\d+) : it (?:is|s)": r"\1 is",
    r"(?:take|require|assume|suppose|choose|pick) ((?:the \w+ )?◦\d+) to (?=be |have )": r"let \1 ",
    r"denote by (◦\d+)": r"let \1 be",
    r"stands for": "is",
    r"(◦\d+) being": r"\1 is",
    r"taking values in": "with values in",
    r"(variables|rewards|losses|samples|observations) (◦\d+) in(?= ◦)": r"variables \2 are variables with values in",
    r"(◦\d+) and (◦\d+) (be|are|denote) the mean and (?:the )?variance of (◦\d+)": r"\4 has mean \1 and variance \2",
    r"(◦\d+) and (◦\d+) (be|are) (?:two )?(uncorrelated|distinct)": r"\1 \3 \4 to \2",
    r"(?<=, )(?:and )?(?:each |all )?(?:lie|take values) in": "with values in",
    r"(◦\d+) , (?:being|which (?:we \w+ to be|is)|(?=an? (?:\w+ ){1,3}function)) ?": r"\1 is ",
    r"(◦\d+) of (?:the|an?|our) \w+ (is|be)": r"\1 \2",
    r"(?:of|in) (?:(?:one|a) (?:single )?(?:real )?variable|its argument)": "",
    r"(?:with respect to|wrt|in|for) the (?:euclidean norm|absolute value)": "",
    r"(?<!the )(?<!of )(?:whose gradient is|with gradient) (◦\d+) lipschitz": r"with \1 lipschitz gradient",
    r"satisf(?:y|ies) a lipschitz condition": "is lipschitz",
    r"(◦\d+) (be|is|denotes?) (?:the|a) lipschitz constant (?:of|for) (?:the \w+ )?(◦\d+)": r"\3 \2 \1 lipschitz",
    rf"{_APPEAL}((?:◦\d+ )?)(?:strong convexity){_OF}": r"since \2 is \1strongly convex",
    rf"{_APPEAL}((?:◦\d+ )?)(convex|smooth|lipschitz)(?: ?ity| ?ness| continuity| property){_OF}": r"since \3 is \1\2",
    rf"{_APPEAL}concavity{_OF}": r"since \1 is concave",
    r"(◦\d+) (?:is minimi[sz]ed|attains its minimum) at": r"\1 is a function with minimiser",
    r"(◦\d+) (?:is maximi[sz]ed|attains its maximum) at": r"\1 is a function with maximiser",
    r"(◦\d+) (?:(min|max)imi[sz]es?)": r"\1 is a \2imiser of",
    r"(?:is )?(?:determined by|known given|measurable (?:with respect to|wrt)) (?:the (?:◦\d+ )?\w+ )?(◦\d+)"
    r"": r"is \1 measurable",
    r"(?:conditionally cent(?:r|er)ed|(?:conditional(?:ly)? )?(?:mean zero|zero mean|cent(?:r|er)ed)) "
    r"(?:given|conditional(?:ly)? on) (◦\d+)": r"\1 centring",
    r"(?:each|all|both)(?: of (?:which|them))? (?:with|having|has|have)": "with",
    rf"(?:(?:each|all|both) )?(?:of|having|(?:that|which) ha(?:ve|s)) {_MOMENT}(\w+)": r"with \1",
    r"whose (mean|expectation|variance)s? (?:is|are|equals?)": r"with \1",
    r"(mean|expectation|variance) equal to": r"\1",
    r"(mean|expectation) (?:zero|nought)|(?:zero|vanishing) (?:means?|expectations?)": "mean zero",
    r"(?:(?:each|all)(?: of (?:which|them))?|that|which) (?:take|lie)s?(?: (?:its "
    r"|their )?values)? in": "with values in",
    r"(?:(?:each|all) (?:contained )?|ranging |confined |contained )(?:in|over"
    r"|to)(?= (?:the interval )?◦)": "with values in",
    r"(?:that|which) (?=lie between|are bounded|have (?:mean|expectation))": "with ",
    r"(?:a function|a map|a mapping) (?:that|which) is": "",
    r"(?:sequence of )?(?:bounded )?martingale differences?(?: sequence)?": "martingale differences",
    r"(super|sub) martingale": r"\1martingale",
    r"almost surely|with probability one": "",
    r"bounded by (◦\d+) in (?:absolute value|modulus|magnitude)": r"\1 bounded absolutely",
    r"bounded in (?:absolute value|modulus|magnitude) by (◦\d+)": r"\1 bounded absolutely",
    r"(?:map|mapping|functional)": "function",
    r"(?:on|over) (?:all of |the whole )?(?:the )?(?:real line|reals|whole space|its domain)": "",
    r"(lipschitz(?: continuous| function)*) (?:, )?(?:of|with|having) (?:an? )?(?:lipschitz )?(?:constant|modulus|rank)"
    r"(?: at most| bounded by)?": r"\1 with constant",
    r"(◦\d+) ha(?:s|ve) (?:an? )?lipschitz (?:constant|modulus)(?: at most)? (◦\d+)": r"\1 is \2 lipschitz",
    r"(?:forms?|constitutes?) (an? \w*martingale)": r"is \1",
    r"(and (?:let )?◦\d+) (an? (?:\w+ )?\w*martingale)": r"\1 is \2",
    r"(?:consider|given|take|fix) (an? (?:\w+ ){0,2}\w*martingale(?: differences)?) (◦\d+)": r"let \2 be \1",
}
_REWORDINGS = [(re.compile(rf"(?<!\w)(?:{words})(?:(?!\w)|(?<= ))"), plain) for words, plain in _PLAINER.items()]
_COPULA = re.compile(r"(?:be|is|are|denotes?|has|have|takes?) ")
# Where the words about a symbol end.
_END = re.compile(
    r"(?<!\w)(?:let|then|we|suppose|assume|where|if|so|hence|since|such|that|which|whose|but|of|by|given|from|when|it"
    r"|gives|implies|yields|shows|satisfies"
    r"|and (?:the |an? )?(?:\w+ )?◦\d+ (?:be|is|are|an?|has)|, (?:and )?◦\d+(?! (?:strongly|smooth"
    r"|lipschitz|bounded abs))"
    r"|[;:])(?!\w)"
)
_DOUBTFUL = re.compile(
    r"\b(not|non|neither|or|iff|only if|whenever|whether|unless|say|call|called|said|locally|almost|each of"
    r"|show|proves?|to (?:see|indicate|mean|denote|express)"
    r"|verify|check|claim|establish|need|want|would"
    r"|conditional\w*|approximately|asymptotically)\b(?! ?(neg|decr|incr|sing|expan))"
)
_RESTRICTED = re.compile(r"\b(on|over|in|near|around|for|along|within|at)\b(?! (all|every|each) ◦)")
_BEFORE = re.compile(
    r"(?:^|(?<= ))(?:(?:an?|any|the|every|all|some|for|two|of|consider|take|given) )((?:(?!(?:of|the|an?|for|any|some"
    r"|two|on|in|with|to|at|by|is|are|be|let|we|then|that|if|so) )[\w◦]+ (?:, |and )?){1,5})(?<!, )(?<!and )$"
)
_OPTIMUM = r"(?:(?:an?|the|its|unique|global) )*(min|max)(?:imi[sz]er|imum(?: at| point)?(?! value))"
_PROCESS = re.compile(
    r"(?:be|is|are) (?:an? )?(?:(?:square|integrable|real|valued|bounded|discrete|time|non ?negative|positive|and"
    rf"|◦\d+ bounded) )*(?:{_C} )?(martingale differences|(?:super|sub)?martingale|adapted|predictable) "
    r"(?:process |sequence )?(?:(?:with respect to|adapted to|relative to|for|to|wrt|under|in|along|over) "
    rf"(?:it |(?:the |an? )?(?:same )?(?:filtration )?{_C} )|(?=$|, |and |; |with (?!respect)))"
)
_TRENDS = {"increasing": "≥", "decreasing": "≤", "strictly increasing": ">", "strictly decreasing": "<"}
# How a process's mean, given the past, compares with its last value.
_DRIFTS = {"martingale": "=", "supermartingale": "≤", "submartingale": "≥"}
# "$μ$ is the mean of $X$" is about `X`.
_OF_ANOTHER = {
    r"(?:(?:an?|any|the|unique|global) )*minim(?:i[sz]er|um(?: point)?)": "minimiser",
    r"(?:(?:an?|any|the|unique|global) )*maxim(?:i[sz]er|um(?: point)?)": "maximiser",
    "the (?:mean|expectation|expected value)": "mean",
    "the variance": "variance",
}
_WITH_ANOTHER = {
    rf"{_C} measurable": ("determined",),
    rf"uncorrelated (?:to|with) {_C}": ("uncorrelated",),
    rf"distinct (?:to|from) {_C}": ("distinct",),
    rf"unbiased (?:estimat\w+ )?(?:of|for) {_C}": ("mean",),
    rf"independent (?:of|from) {_C}": ("independent",),
    rf"(?:independent|iid) copy of {_C}": ("independent", "identical"),
    rf"(?:unit )?eigenvector of {_C} (?:with|for|corresponding to) (?:the )?eigenvalue {_C}": ("eigenvector",),
}
_GOES_ON = r", (?!subject|up to|over|among|within|under|on|in)"
_HARMLESS = r"(?:bounded|square|integrable|real|valued|random|variable|non ?negative|positive|cent(?:r|er)ed)"
_OF_VARIABLES = ("values", "between", "bounded", "mean", "variance", "deviation")
# What the same words say of a function.
_OF_ITS_VALUES = {"values": "function into", "bounded": "bounded function"}
_PARTS = re.compile(r"\b(entries|coordinates|components|rows|columns|increments|terms)\b")
OF_LAWS = (
    "mean",
    "variance",
    "deviation",
    "standard",
    "uncorrelated",
    "coin",
    "poisson",
    "binomial",
    "independent",
    "identical",
)
_LAWS = {r"N|𝒩|Normal": ("mean", "variance"), r"Ber|Bern|Bernoulli": ("coin",), r"Poi|Pois|Poisson": ("poisson",)}


@dataclass(frozen=True)
class Quality:
    """It holds for all values of the `general` indices, and shows the `fixed` symbols not to be random."""

    clause: MathClause
    node: MathNode
    general: tuple[str, ...] = ()
    over: tuple[MathNode, ...] = ()
    fixed: tuple[str, ...] = ()


def qualities(parts: Sequence[Part], filtration: MathNode) -> Iterator[Quality]:
    """`filtration` is the one that a process is meant for if none is named."""
    clauses = [part for part in parts if isinstance(part, MathClause)]
    words = "".join(
        f"◦{clauses.index(part)} " if isinstance(part, MathClause) else f"{part} "
        for part in parts
        if isinstance(part, MathClause) or (isinstance(part, str) and part not in "()" and part[0] != "<")
    )
    for pattern, plain in _REWORDINGS if clauses else ():
        words = pattern.sub(plain, words).replace("  ", " ")
    sides = [parse(clause.sides[-1 if _is_map(clause) else 0]) for clause in clauses]
    for k, clause in enumerate(clauses):
        if show(clause.sides[0]) == "‖·‖_2":
            words = re.sub(rf"(with respect to|wrt|in) (the norm )?◦{k} ", "", words)
    for k, clause in enumerate(clauses):
        before, _, after = words.partition(f"◦{k} ")
        if sides[k].text == "∇" and re.match(r"(be|is) ◦\d+ lipschitz", after):
            sides[k], after = sides[k].kids[-1], re.sub(r"lipschitz( continuous)?", "smooth", after, count=1)
        for place in (j for j, side in enumerate(sides) if sides[k].kind == "run" and sides[k].kids[1].kids == (side,)):
            after = after.replace(f" in ◦{place} ", " ", 1)  # "$f(x)$ is convex in $x$".
        if _DOUBTFUL.search(before) or re.search(r"\b(of|in|on|to|by) $", before):
            continue
        shared = re.sub(r"^(?:(?:, and|,|and) ◦\d+ )+(?=are |be (?!an? |the ))", "", after)
        said = _END.split(shared)[0] if _COPULA.match(shared) or shared.startswith("with ") else ""
        if said and re.match(r" ?(if|iff|when|whenever|provided)\b", shared[len(said) :]):
            continue
        adjectives = _BEFORE.search(before)
        is_named = re.search(r"(function|matrix|matrices|vector|variable)s? $", before) or (
            adjectives and re.search(r"(convex|concave|lipschitz|smooth|creasing) (, )?(\w+ )?$", before)
        )
        said = (adjectives[1] if adjectives and is_named else "") + said
        if re.search(r"\b(not|if|when|whenever|provided|iff)\b", said + shared[len(said) :][:9]):
            continue
        said = "" if _DOUBTFUL.search(said) or re.search(r"\b(respect|wrt)\b", said) else said
        if "martingale" in said and len(pair := listed(_family(sides[k]))) == 2 and show(pair[1].items)[0] in "ℱ𝒢ℋ":
            # As in "$(M_n, F_n)$ is a martingale".
            sides, shared = [*sides, pair[1]], f"{said.strip()} for ◦{len(sides)} "
            sides[k] = pair[0]
        for subject, general, over in _subjects(sides[k]):
            for node in (
                *_said_of(subject, clause, said, shared, sides),
                *_of_process(subject, shared, sides, filtration),
            ):
                if (node.text or node.kind) not in OF_LAWS or not re.search(r"\b(given|condition\w*)\b", words):
                    yield Quality(clause, node, general, over, _fixed_by(node))


def _is_map(clause: MathClause) -> bool:
    """`x ↦ f(x)`."""
    return [sign.text for sign in clause.relations] == ["↦"] and show(clause.sides[1]).endswith(
        f"({show(clause.sides[0])})"
    )


def _family(side: MathNode) -> MathNode:
    return inside_of(side.kids[0] if side.kind == "scripts" and side.kids[0].kind == "group" else side)


def _subjects(side: MathNode) -> Iterator[tuple[MathNode, tuple[str, ...], tuple[MathNode, ...]]]:
    """Each symbol of `f : A → B`, `(X_t)_t` or `X_1, ..., X_n`, with its indices and their range."""
    if side.kind == "such" and side.text == ":":
        side = side.kids[0]
    side = with_general_member(_family(side))
    terms = [each.items for each in listed(side)]
    if len(terms) > 2 and show(terms[-2]) == "…":
        if (found := template(terms[:-2], terms[-1])) and found[3]:
            index, general, first, last, _ = found
            span = (*first, Item("sign", "≤"), index, Item("sign", "≤"), *last)  # type: ignore[misc]
            yield parse(general), (), (parse(span),)
        return
    for each in listed(side):
        if (
            each.kind == "run"
            and len(each.kids) == 2
            and each.kids[1].text == "()"
            and len(each.kids[1].items[0].parts[0]) == 1
        ):
            each = each.kids[0]
        if (atom := atom_of(each)) and not atom.above:
            names = {item.text for index in atom.below for item in index.items[:1] if item.text in tuple("ijknst")}
            yield each, tuple(sorted(names)), ()


def with_general_member(subject: MathNode) -> MathNode:
    """`X_i`, for `X_1, X_2, ...`."""
    found = re.fullmatch(r"(\w)_1,\1_2,(\1_3,)?…,?", show(subject.items).replace(" ", ""))
    return parse((subject.items[0], *written("_i"))) if found else subject


def _property(name: str, *kids: MathNode) -> MathNode:
    return MathNode("property", name, kids, kids[0].items)


def _related(name: str, *kids: MathNode) -> MathNode:
    if name in MEANINGS:
        return _property(name, *kids)
    return MathNode(name, "", (MathNode("list", ",", kids),) if name == "independent" else kids, kids[0].items)


def _is_variable(subject: MathNode) -> bool:
    """A constant that is "independent of $n$" only does not vary with it."""
    return letter_of(subject.items[0].text) in "UVWXYZεϵξ"


def _said_of(subject: MathNode, clause: MathClause, said: str, after: str, sides: list[MathNode]) -> Iterator[MathNode]:
    is_random = re.search(r"\b(random|variables?|iid|independent|noise)\b|\b(has|have|takes?) ", said + after[:40])
    is_function = re.search(r"\bfunction\b", said) or subject.text in tuple("fgh")
    # A function is only ever taken at points of its domain, but an interval may be a part of that.
    domain = re.search(rf"\b(?:on|over) (?:[a-z]+ ){{0,3}}{_C} ", said)
    is_whole = domain and sides[int(domain[1])].kind in ("symbol", "scripts")
    for table in _TABLES[bool(_RESTRICTED.search(said)) and not is_whole :]:
        for pattern, names in table.items():
            names = (_OF_ITS_VALUES.get(names[0], names[0]), *names[1:]) if is_function else names
            if not (found := pattern.search(said)) or (names[0] in _OF_VARIABLES and not is_random):
                continue
            if names[0] in _OF_VARIABLES and _PARTS.search(said[: found.start()]):
                continue
            # As in "with an increasing derivative".
            is_anothers = names[0] != "smooth" and re.search(r"\b(with|has|have|having)\b", said[: found.start()])
            is_modified = table is _TABLES[0] or re.search(r"(ly|block) $", said[: found.start()])
            if (table is _TABLES[0] and is_anothers) or (is_modified and not _NEUTRAL.search(said[: found.start()])):
                continue
            constants = [sides[int(number)] for number in found.groups() if number]
            constants = constants or [parse(written("1" if re.search("expansive|unit", found[0]) else "0"))]
            yield from (_property(name, subject, *constants * (name != "convex")) for name in names)
            if names[0] in _TRENDS and re.search("sequence|^(be|are) ", said) and len(subject.kids) == 2:
                later = _at(subject, (*subject.kids[1].kids[0].items, *written("+1")))
                yield parse((*later.items, Item("sign", _TRENDS[names[0]]), *subject.items))
    is_free = re.search(r"ℝ(\^.)?→", "→".join(map(show, clause.sides)))
    if found := re.search(rf"(?:with|attains|achieves) {_OPTIMUM} (?:an? point )?{_C} (?!over|on|in|among)", said):
        point = sides[int(found[2])]
        yield from [_property(f"{found[1]}imiser", subject, point)] * (
            letter_of(point.text or " ") in "xwθβuz" or "imiser" in found[0]
        )
        yield from [_property("stationary", subject, point)] * bool(is_free and "global" in found[0])
    for words, name in _OF_ANOTHER.items():
        if found := re.match(
            rf"(?:be|is|denotes?) {words} of (?:the )?(?:\w+ ){{0,3}}{_C} (?:$|and|{_GOES_ON})", after
        ):
            # A minimum may be a value, and `x̄` is the mean of a sample.
            is_point = letter_of(subject.items[0].text) in "xwθβuz" or "imum of" not in found[0]
            for each, general, _ in _subjects(sides[int(found[1])]) if is_point else ():
                is_of_data = general or re.search("[\u0302\u0304]", normalize("NFD", subject.items[0].text))
                yield from [_property(name, each, subject)] * (name.endswith("imiser") or not is_of_data)
    if found := re.search(rf"{_C} centring", said):
        yield _given(subject, sides[int(found[1])], "=", written("0"))
    for words, names in _WITH_ANOTHER.items():
        if found := re.match(rf"(?:be|is|are) (?:an? )?(?:{_HARMLESS} (?:, |and )?)*(?:is )?{words}", after):
            kids = (subject, *(sides[int(number)] for number in found.groups() if number))
            yield from (_related(name, *kids) for name in names if name != "independent" or _is_variable(subject))
    signs, right = [sign.text for sign in clause.relations], clause.sides[-1]
    if signs == ["∈"] and len(right) > 2 and (right[0].text, right[-1].text) == ("∂", "()"):
        yield _property("subgradient", parse(right[1:-1]), parse(right[-1].parts[0]), subject)
    if signs == ["∼"]:
        yield from _of_law(subject, clause.sides[1])
    if signs == ["∈"] and "…" in show(clause.sides[0]) and is_random and right and right[0].text == "[]":
        yield _property("values", subject, parse(right))


def _of_process(subject: MathNode, after: str, sides: list[MathNode], filtration: MathNode) -> Iterator[MathNode]:
    found, atom = _PROCESS.match(after), atom_of(subject)
    if not found or not atom or [index.kind for index in atom.below] != ["symbol"]:
        return
    named = found[1] or found[3] or next(iter(re.findall(rf"both (?:for|wrt|with respect to) {_C}", after)), "")
    now, previous = atom.below[0].items, (*atom.below[0].items, *written("-1"))
    for field, _, _ in _subjects(sides[int(named)] if named else filtration):
        past, last = _at(field, previous), _at(subject, previous)
        yield MathNode(
            "determined", "", (subject, past if found[2] == "predictable" else _at(field, now)), subject.items
        )
        if found[2] in _DRIFTS:
            yield MathNode("determined", "", (last, past), subject.items)
            yield _given(subject, past, _DRIFTS[found[2]], last.items)
        elif found[2].endswith("differences"):
            yield _given(subject, past, "=", written("0"))


def _at(family: MathNode, index: Items) -> MathNode:
    return parse((family.items[0], Item("script", "_", (index,))))


def _given(quantity: MathNode, known: MathNode, sign: str, value: Items) -> MathNode:
    inside = Item("group", "[]", ((*quantity.items, Item("sign", "∣"), *known.items),))
    return parse((Item("letter", "𝔼"), inside, Item("sign", sign), *value))


def _of_law(subject: MathNode, law: Items) -> Iterator[MathNode]:
    if len(law) == 2 and law[1].text == "()":
        parameters = listed(parse(law[1].parts[0]))
        if re.fullmatch(r"Bin|Binom|Binomial", law[0].text) and len(parameters) == 2:
            yield _property("binomial", subject, *parameters)
        for pattern, names in _LAWS.items():
            if re.fullmatch(pattern, law[0].text) and len(names) == len(parameters):
                # Some write the standard deviation in second place, so only a square or a 1 is a variance.
                known = [
                    pair
                    for pair in zip(names, parameters, strict=True)
                    if pair[0] != "variance" or show(pair[1].items) == "1" or show(pair[1].items).endswith("^2")
                ]
                yield from (_property(name, subject, value) for name, value in known)


def _fixed_by(node: MathNode) -> tuple[str, ...]:
    """A plain `f` whose shape is described is a given function, and so its minimiser is a given point."""
    subject = node.kids[0]
    if node.kind != "property" or subject.kind != "symbol" or subject.text not in tuple("fghϕφψ"):
        return ()
    if node.text.endswith("imiser"):
        return (subject.text, node.kids[1].text) if node.kids[1].kind == "symbol" else ()
    return (subject.text,) if any(node.text in names for names in _OF_FUNCTIONS.values()) else ()
