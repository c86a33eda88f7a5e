"""The English that tells what a formula is there for, and how long it holds. In a pattern, `◦` is a formula."""

from __future__ import annotations

import re
from typing import Literal

# suppose: a hypothesis. name: a definition or a choice. case: a hypothesis for a while. each: "for all".
# reason: a claim that supports another. recall: said to be known, and not checked here. goal: still to be shown.
Role = Literal["suppose", "name", "case", "each", "claim", "reason", "recall", "goal", "mention"]

SYMBOL = "◦"
_NOUNS = r"(?:(?!(?:we|that|have|has|is|are|it|gives?|holds?|(?<=each )(?!fixed|bounded)\w+ed) )[a-z]+ ){0,4}"
_TOOL = r"(?:(?: the| that| an?)?(?: \w+){0,2} (?:facts?|inequality|bound|identity|estimate))?(?: that)?$"
_FOR_SOME = (
    r"for (?:some|an? (?:suitable|appropriate|certain|particular|single|unique)|(?:at least|at most|exactly|only) \w+"
    r"|one|most|half|several|(?:\w+ly )?many|all but|(?:almost|nearly) (?:all|every))"
)
_CUES: list[tuple[Role, str]] = [
    ("goal", r"(?:to|will|shall|we|now|first|next|must|us) (?:show|prove|verify|establish|check|argue|claim|ensure)"
             r"|suffices|sufficient|enough to|want|seek|would like|goal"
             r"|need(?! (?:the|an?) (?:\w+ ){0,2}(?:estimate|bound|inequality|identity|fact))"
             r"|hope|wish|remains to(?! (?:treat|consider|handle|examine|deal with))"
             r"|equivalent to (?:show|prov)\w*"),
    ("mention", r"if and only if|iff|⇐|whether|unless|until|not|cannot|never|of the form|event that|events?$"
                r"|(?:probability|chance) (?:that|of)|subject to|maximi[sz]e$|minimi[sz]e$|equivalent to"
                r"|(?:terms?|condition|constraint|equation|inequality|solve|solving)$"),
    ("recall", r"there (?:exists?|is|are)|recall(?:ing)?|(?:by|from)(?: the facts?)?(?: that)?$"
               r"|by (?:definition|assumption|construction) ,?$|(?:states|says|tells us) that"
               r"|(?:can|may) (?:pick|choose|find)|remember(?:ing)?|we (?:observe|measure|receive|know)$"),
    ("suppose", r"suppose|assum(?:e|es|ing)|(?<!this )(?<!that )assumption(?: that)?$"
                rf"|fix|let us assume|{_FOR_SOME}|given(?: that)?$"),
    ("name", r"let(?:ting)?(?! s\b| us\b| me\b)|defin(?:e|ed|es|ing)|denot(?:e|ed|es|ing)|value of$|choice is$"
             r"|(?:abbreviat\w+|shorthand|introduc(?:e|ing)|we mean(?: the \w+)?)$"
             r"|(?:set|setting|tak(?:e|ing)|choos(?:e|ing)|pick(?:ing)?|put(?:ting)?|substituting|plugging(?: in)?"
             r"|writ(?:e|ing)|consider|where|with|here)$"),
    ("case", r"^(?:had(?: we| it)?|were|should)$"
             r"|if|when(?:ever)?|provided|(?:as|so) (?:long|soon) as|once$|(?:treat|handle|deal with|turn to)$"
             r"|(?:in|on|over|throughout|for) the (?:range|regime|region)(?: where)?$|throughout$"
             r"|on (?:the|any|an|this) event(?: where| that| on which)?"
             r"|(?<!this )(?<!that )(?<!which )(?<!either )(?:sub)?case(?=(?: \w+"
             r"| \( \w+ \))?(?: [:(])? $| (?:that|where|in which) )"),
    ("each", rf"for (?:all|any|every|each)|for {_NOUNS}$|(?:all|every|each|any) {_NOUNS}$"
             rf"|(?:wh(?:at|ich)ever|no matter|(?:regardless|irrespective) of|uniformly (?:in|over)) (?:\w+ ){{0,4}}$"),
    ("reason", rf"since|because|as$|(?:using|uses?|used|applying|apply){_TOOL}|(?:observing|noting) that$"),
    ("claim", r"then|thus|hence|therefore|so|have|has|gets?|obtains?|gives?|giving|yields?|yielding|⇒|follows"
              r"|impl(?:y|ies|ying)|(?:note|notice|observe|see|know|find|shows?|shown|means) that|conclude|finally"
              r"|consequently|clearly|moreover|furthermore|similarly|also|in particular|becomes|holds that|leads to"
              r"|now$|(?:can|may)(?: \w+)? (?:(?:re)?write|bound$)"
              r"|in which case$|(?:left|ends? up|comes? up|leaves us) with|arrives? at$"
              r"|(?:expand|compute|calculate|simplify)(?: :)?$|obeys?$|fulfil+s?$"
              r"|(?:we|one) (?:\w+ly )?(?:see|find|deduce|infer|compute|calculate|check|read off|reach)s?$"),
]  # fmt: skip
CUE = re.compile("|".join(rf"(?P<{role}>(?<!\w)(?:{pattern})(?!\w))".replace("$", r" ?$") for role, pattern in _CUES))
# Between two formulas of one role.
JOINS = re.compile(r"(?:[,;()] ?|and ?|also ?|that ?|ie ?)*")
# "Let n > 0 be an integer and x < 1".
DESCRIBES = re.compile(r"(?:be(?: [\w◦]+)+ ,|(?:be|is|are)(?: [\w◦]+)+(?: ,)? and)(?: that)?")
# "Let n be an integer, R a vector, and 0 < x < 1".
INTRODUCED = re.compile(r"(?!.*\bwe\b).*◦.* (?:,|and)")
QUALIFIES = re.compile(r"\b(such that|st|satisf\w+|with|where|for which)( that)?$")
LISTED = re.compile(r"(?!.*\bwe\b)\w.* (,|and)")

# How long a formula holds: for its whole scope, until the text turns to another topic, while each sentence draws on
# the one before, or in its own sentence alone.
Reach = Literal["scope", "topic", "passage", "sentence"]


def _words(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{'|'.join(patterns)})(?!\w)")


_SHOW = r"(?:see|show|prove|find|derive|obtain|get|establish|verify|check|argue|demonstrate|deduce|arrive|turn out)"

# In a sentence: what it states is not asserted here, so nothing may rest on it.
NOT_YET_SHOWN = _words(
    rf"(?:will|shall|ll|(?:going|want|wish|aim|hope|need|plan|like|trying|about|remains|out) to) (?:\w+ )?{_SHOW}",
    r"(?:we|us) (?:now |next |first |then )?(?:show|prove|establish|verify|demonstrate|claim|assert)",
    r"(?:goal|aim|objective|task|plan|target|claim|assertion) (?:\w+ )?(?:is|will be|:)",
    r"for (?:this|that|it) to (?:be true|hold|work)",
    r"to be (?:shown|proved|proven|established|verified)",
    r"(?:shown?|proved?|proven|established|derived|verified|seen?|justified) (?:\w+ )?(?:below|later|next|shortly)",
    r"(?:will|would) (?:\w+ )?follow|(?:next|following|later) (?:section|subsection|chapter|lecture)|we are after",
    r"as we (?:now )?(?:explain|show)|(?:claim|theorem|lemma|assertion) (?:\w+ )?(?:reduces|amounts) to",
    r"^(?:do|does|is|can|could) (?:we|it|this|one)",
    r"done (?:once|if)|eventually|ultimately|turns out|postpone\w*|defer\w*|conjectur\w+|tempting|naive\w*",
    r"ideally|heuristic\w*|informal\w*|error is|must have(?=.*(?:◦|>) (?:for .* to|in order))",
    r"(?:might|could|may|would) (?:\w+ )?(?:think|guess|expect|hope|believe|suspect|infer)",
    r"^(?:\( \w+ \) )?(?:hence |now )?(?:show|prove|verify|deduce|check) that",
    r"no longer|(?:cannot|can t|can not) (?:say|write|conclude|claim)",
    r"false|wrong|incorrect\w*|erroneous\w*|mistake\w*|not (?:\w+ )?(?:true|the case|hold|follow|have|imply)",
)
# At the start of a sentence: the rest of the paragraph proves the claim before it.
JUSTIFIES = _words(
    r"indeed|in fact|why|here is why|the reason|(?:the |its )?proof|the argument",
    r"we (?:now |will |shall )?(?:explain|justify|prove|verify) (?:why|this|it)",
    r"(?:to|let us) (?:see|show|prove|verify|check|justify|establish) (?:that )?(?:this|it|why|the claim)",
    r"this (?:is because|holds because|follows|(?:is|can be) (?:true|seen|shown|proved|verified))",
)
# At the start of a sentence: it ends an argument.
CONCLUDES = _words(r"hence|thus|therefore|so|consequently|finally|altogether|combining|putting|we conclude|this \w+s")
# At the start of a sentence: it gives the reasons for the display before it.
_WHICH = r"(?:first|second|third|fourth|fifth|last|final|penultimate|next|above|previous|former|latter|middle)"
GIVES_REASONS = _words(
    r"(?:\( )?(?:(?:here|above|where|note that|and) (?:, )?)?(?:"
    rf"(?:(?:in|for|to get|to obtain) )?the (?:{_WHICH} (?:to |and |two |three )?)*"
    r"(?:(?:in)?equalit(?:y|ies)|steps?|lines?|identity|transition)(?: above)? (?:, )?"
    r"(?:follows?|holds?|is (?:due|because|by|true|valid|obtained|from|justified)|uses?|comes?|we (?:have )?use)\w*"
    r"|(?:we|i) (?:have |ve )?(?:also )?used|(?:step |(?:in)?equality )?(?:\( \w+ \)|◦) (?:follows|holds|uses|is due)"
    r"(?= from| by| because| since| to| the)|this (?:is because|holds because|holds since|uses))"
)
# Right after a formula: it is the antecedent of an implication.
IMPLIES = _words(
    r"(?:and ◦ )*(?:(?:would|will|also|together|always|\w+ly) )?"
    r"(?:impl(?:y|ies)|entails?|guarantees?|ensures?|forces?|gives?|yields?|leads? to|means?|results? in|only if"
    r"|(?:is|are) (?:sufficient|enough)|suffices?|⇒)(?=.*◦)"
)
HAS_IMPLICATION = re.compile(r"◦ (?:⇒|impl(?:y|ies)(?: that)?) ◦")
# Right before a formula: the sentence has left its implication, and draws on that as a whole.
AFTER_IMPLICATION = _words(r"^, (?:and|so|hence|thus|therefore)")
# Right before an equation in the text: it is an algorithm's.
NAMES_RULE = _words(r"(?:updates?(?: rule| step)?|iterations?|recursion)(?: of the form)?(?: :)?$")
# Before an equation: it need not hold.
UNSETTLED = _words(r"not?|never|or|if|iff|when|whether|unless|until|would|could|might|event|probability|solv\w+")
# Right after a formula: it is one side of an equivalence.
EQUIVALENT = _words(r"(?:holds |is true )?(?:if and only if|iff|(?:exactly|precisely) (?:if|when))")
# Before a formula of a theorem: likewise.
IN_AN_EQUIVALENCE = _words(r"(?:if and only if|iff|(?<=\w\w )⇒)(?!.*\b(?:moreover|further\w*|case)\b)")
# In a sentence: an equation in it holds only at its solutions.
SOLVES = _words(r"roots?|zeroe?s|solutions?|solv\w+|equations?|when|at|satisf\w+|unique\w*|fixed point")
# Right after a formula: it is spoken of, and not asserted.
DENIES = _words(
    r"(?:is|are) (?:not|impossible|equivalent|the same as|necessary)|(?:does|do|need|may|might|can|could) ?not|fails?",
    rf"{EQUIVALENT.pattern}|(?:holds |is true )?(?:only (?:when|for)|unless)",
    r"(?:is|are) (?:unnecessary|superfluous|never|nowhere|no longer)|(?:is|are|can be|may be) (?:dropped|removed)",
    r"(?:, )?or ◦|(?:holds |is true )?for no|never (?:holds|happens|occurs)|(?:is|are) (?:violated|ruled out)",
    r"to (?:indicate|mean|denote|say|express) that",
)
# Right before and after a formula: it is one end of a range, as in "summing from $t = 1$ to $T$".
RANGE_END = re.compile(r"\bfrom \| (?:to|through|up to) ◦|\bfrom ◦ (?:to|through|up to) \|")
# Right after a formula: it holds only in some case.
PROVISO = _words(
    r"(?:, )?(?:holds |is true )?(?:if|when(?:ever)?|provided|(?:as|so) (?:long|soon) as|in case|otherwise|else)"
)
# Right after a formula or a description: it does not hold as it is written.
WEAKENS = _words(
    r"(?:holds |is true )?(?:only )?(?:on average|in (?:expectation|(?:the )?mean|distribution|law|probability"
    r"|the limit)"
    r"|up to|modulo|approximately|roughly|asymptotically|eventually|initially|locally|typically|often|sometimes"
    r"|at (?:first|the (?:start|beginning|outset))|on the (?:non ?)?(?:positive|negative|integers|rationals))"
)
# All the words between a claim and a case: the case is that claim's.
TRAILING_CASE = _words(r"(?:, )?(?:if|when(?:ever)?|provided(?: that)?|(?:as|so) (?:long|soon) as)")
# Before a formula: it is part of something that is supposed.
SUPPOSES = _words(r"if|when(?:ever)?|provided|suppose|assum\w+|case|event|(?:long|soon) as")
# Before a case: it takes the place of the case before, and does not narrow it.
OTHER_CASE = re.compile(r"(?!.*\b(?:moreover|further\w*|also|addition\w*)\b).*\b(?:or$|if|when(?:ever)?|provided)\b")
# In a sentence: a symbol in it depends on the others.
CHOOSES = _words(_FOR_SOME, r"there (?:exists?|is|are)|(?:can|may) (?:pick|choose|find)")
# Right before a symbol, and right after one: it is one index, and what is said of it is not said of the others.
SINGLES_OUT = _words(
    rf"(?:{_FOR_SOME}|some|at least one|there (?:exists?|is|are)|the (?:\w+est|first|last|best|worst|optimal))"
    r"(?: \w+){0,3}$"
)
IS_SINGLED_OUT = _words(
    r"(?:be|is|denotes?) (?:the|an?) (?:\w+ )?(?:\w+est|first|last|best|optimal|(?:index|one) (?:of|with|such|at|for))",
    r"(?:(?:be|is) (?:the|an?) |that |which )?(?:min|max)imi[sz]\w+|(?:attains?|achieves?)",
)
# Right before a formula, or the words about a symbol: they are not granted.
_GRANT = r"(?:assum|suppos|requir|impos|demand|insist|guarantee|hypothes|postulat|presum|stipulat)\w*"
WAIVES = _words(
    rf"(?:prior|previous|earlier|existing|other|most) (?:works?|analys[ei]s|papers?|authors) (?:\w+ )?(?:{_GRANT}"
    r"|needs?)",
    r"^(?:(?!this|it|one|the|our|which|that)\w+ (?:et al )?assumes|they assume)",
    r"(?:not|never|nowhere|neither|nor|cannot|no longer|\w+n t|nothing|no (?:need|reason)|without(?! loss)"
    rf"|instead of|rather than|avoid\w*)(?: (?!and|but|then|only|just|so)\w+){{0,3}} {_GRANT}",
    r"(?:no|drop\w*|relax\w*|remov\w+|lift\w*|waiv\w+|abandon\w*|discard\w*|dispens\w+ with|without|not need)"
    rf"(?: the| any| our)?(?: \w+)? (?:{_GRANT}|conditions?|restrictions?)",
    r"(?:not|\w+n t) (?:know|known|need|needed|necessary|clear|given|ask)(?: that| whether| if|$)",
)
# After a waiver: the sentence goes on to something else.
ENDS_WAIVER = re.compile(
    r"[;)]|,(?! (?:or|nor|and that|◦ (?:,|or|and))(?!\w))|: \w"
    r"|\b(?:but|we|one|it|then|so|only|still|yet|except|beyond|than|let|since|because)\b"
)
_DENIAL = (
    r"(?:^|(?<=[,;:(] )|(?:that|and|but|so|then|hence|thus|since|because|if|for|suppose|assume|is|are|be|exists?) )"
    r"(?:no|none|neither)(?! (?:matter|loss|harm|doubt|more|less|longer|\w+er than|(?:\w+ )*(?:and|if)\b))"
    r"|(?:impossible|(?:not|never) (?:\w+ )?(?:possible|true|the case)|false|untrue) (?:to|that|for)"
    r"|(?:not|never|cannot|\w+n t|fails? to|unable to) (?:\w+ )?(?:satisf\w+|ha(?:ve|s)|obeys?|exists?|find|happens?)"
    r"|rul(?:es?|ed|ing) out|(?:preclud|forbid|prohibit|prevent|violat)\w*"
    r"|if and only if|iff|(?:exactly|precisely) (?:if|when)"
)
_GOES_ON = (
    r"(?:but|we|one|it|then|so|thus|hence|therefore|let|since|because|gives?|yields?|impl\w+|shows?|means|leads?"
    r"|follows|becomes|equals)\b"
)
# The words from a denial, an equivalence or a contrast to the end of its clause: no formula in them is asserted.
NOT_ASSERTED = re.compile(
    rf"(?<!\w)(?:{_DENIAL})(?!\w)"
    r"(?: (?:(?:, )?for (?:all|any|every|each|some) (?:\w+ ){0,3}◦ ,(?: we| one)?"
    r"|(?:that|which|where) (?:we|it|one)\b|\( [^()]* \)"
    rf"|, (?=n?or |◦ (?:,|or|and))|(?<=[^◦] )that :|(?!{_GOES_ON}|and (?:the|by)\b)[\w◦]+))*"
    r"|\b(?:unlike|rather than|instead of|as opposed to|in contrast (?:to|with)|(?:,|but|and) not(?! only| just))"
    rf"(?: (?!{_GOES_ON}|and\b|is\b|are\b)\w+){{0,6}} ◦(?: n?or ◦)*"
)
# In a clause: it has exceptions, which no premise states.
EXCEPTS = _words(
    r"unless(?! (?:\w+ ){0,3}(?:otherwise|stated|specified|noted|mentioned|indicated))",
    r"(?:except|save|apart from|other than) (?:possibly |perhaps )?(?:when|if|where|at|in|during|after|before|for|on)"
    r"(?! (?:\w+ ){0,3}(?:event|probability|measure))",
)
SUPPOSED_FOR_A_TIME = re.compile(r"\b(?:suppose|assume)\b[^;]* (until|before (?:the|an?)|at first)\b")
# In a sentence: it is about one of several laws.
UNDER_A_LAW = _words(
    r"(?:under|if|when) the (null|alternative)(?! space)",
    r"under (?:the |an? )?(?:(?!same|above|previous|following|induct)(\w+) (?:hypothesis|measure|law|distribution)"
    r"(?! that| of)|(?:(?:hypothesis|measure|law|distribution) )?◦)",
)
# Before "under": what follows is a map, and no law.
MAPS = _words(r"(?:pre)?images?|invarian\w+|closed|preserved|stable|symmetr\w+")
DENIES_A_LAW = _words(r"(?:null|hypothesis) (?:is false|fails|does not hold|is not true)")
# Right before a reference: it is compared with, and not used.
COMPARES = _words(
    r"(?:generali[sz]\w+|extends?|extension of|analog\w+|similar\w*|compar\w+ (?:this )?(?:with|to)|compare|cf|unlike"
    r"|resembl\w+|counterpart|contrast\w*|reminiscent|mirror\w*|parallels?|like|(?:version|variant) of|instead of"
    r"|recovers?|improves?|sharpens?|strengthens?|replaces?|differs?)(?: (?!by|from|using|use|and)[\w(]+){0,4}$"
)
# Right before a reference: it is what the text sets out to prove.
PROVES = _words(
    r"(?:to (?:prove|show|establish|verify|check|see)|proof of|proving)(?: inequality| equation| eq)?(?: \()?$"
)
# In a sentence: an equation in it is about the value at one point.
AT_ONE_POINT = _words(r"(?:same \w+|agree\w*|coincid\w+|match\w*|touch\w*|tight|exact|vanish\w*)(?: \S+){0,4} at")
# Right before a display: the case is put in words, or is any.
IN_A_CASE = _words(r"in (?!case|the case)(?:\w+ ){1,3}case(?: :)?$")
# At the start of a sentence: what it chooses, it chooses only in some case.
OPENS_WITH_PROVISO = _words(r"(?:\( \w+ \) )?(?:(?:now|and|but) (?:, )?)?(?:if|when(?:ever)?|in case|otherwise)")
# Before a formula: its mood is not that of a fact, so it holds for its sentence at most.
UNREAL = _words(
    r"^(?:had|were)|would|could|might|should|(?:may|can|cannot) (?:happen|be that)|may have|possibl[ey]|perhaps"
    r"|sometimes|usually|often|typically|on average|we (?:expect|guess|suspect|believe)|(?:since|for|as) otherwise"
)
# In a sentence: it is about one of several cases that were listed before.
ONE_CASE = _words(r"in (?:the )?(first|second|third|fourth|last|former|latter|other|remaining)(?: case| ,)")
# At the start of a sentence: the case before it fails.
OPPOSITE_CASE = _words(r"otherwise|else|if not|in the (?:opposite|contrary|complementary|other|remaining) case")
# A sentence that opens a case which is all in formulas.
PLAIN_CASE = _words(
    r"(?:if|when|(?:suppose|assume) first(?: that)?|first (?:suppose|assume)(?: that)?) ◦(?: ,| then|$)"
)
EITHER = re.compile(r"(?:\S+ ){0,4}either ◦ (?:, )?or (?:else )?◦")
_ALL_CASES = r"(?:any|either|each|every) case|cases"
ALL_CASES = _words(_ALL_CASES)
# In a sentence: a choice of values in it only illustrates, or settles a special case.
REMARK = _words(
    r"for (?:example|instance)|eg|special case|sanity|recover\w*|reduces? to|equality|tight|sharp|attained|achieved",
    r"counterexample|trivial\w*|obvious|immediate|nothing to (?:prove|show)|(?:is|are) (?:clear|done)",
    r"(?:claim|part|statement|assertion|case|item|result|bound|inequality) (?:\w+ )?(?:follows|is obtained)",
    r"(?:shows|proves|gives|yields|settles|establishes) (?:the )?(?:first|second|part|item|\( \w+ \))",
)
# Right before `x = 0`: the value is tried, where "let" would define it.
TRIES_VALUE = _words(
    r"(?:for|at|with|set|take|choose|pick|put|plug|substitute|consider|try|insert|\w+ing)(?: in)?(?: the value)?$"
)
# At the start of a sentence: it draws on the sentence before.
CONTINUES = _words(
    r"(?:\S+ ){0,3}(?:then|hence|thus|so|therefore|consequently|this|these|follows|that case|also|⇒)",
    r"moreover|furthermore|further|by|since|because|as|from|in particular|and|but|here|where|indeed|\w+ing",
)
# In a sentence: the text turns to another topic.
NEW_TOPIC = _words(
    rf"general|generally|arbitrary|regardless|always|{_ALL_CASES}|turn(?:ing)? to|move on",
    r"induct\w+ step|^for (?:the|part|item)|^(?:to prove|to show|for) (?:part |item )?\( \w+ \)",
    r"(?:second|third|last|other|next|remaining|converse|reverse) (?:claim|part|statement|assertion|direction|item)",
)
# Between two formulas of a sentence: the second is not under the case of the first.
CONTRAST = _words(r"general|arbitrary|otherwise|else|whereas|while")
NEW_CASE = _words(
    r"otherwise|^else|^if not|conversely|(?<!this )(?<!that )(?<!which )case|on the other hand",
    r"(?<!get )(?<!have )(?<!obtain )instead",
    r"in general|(?:other|converse) direction",
    r"(?:without|remov\w+|drop\w*|relax\w*|lift\w*) (?:this|that|the|such an?) (?:extra |additional )?"
    r"(?:assumption|hypothesis|condition|restriction)",
    r"(?:if|when) (?:this|that|it) (?:fails|does not hold|is not (?:so|the case))",
)
# At the start of a sentence: a proof turns to one of its parts, each of which has its own suppositions.
NEW_PART = _words(
    r"(?:\S+ ){0,3}(?:for|prove|show|to|with) (?:the (?:first|second|third|last|other|forward|reverse|converse|upper"
    r"|lower|if|only if) (?:claim|part|statement|assertion|direction|implication|item|bound)|(?:part "
    r"|item )?\( \w+ \))",
    r"(?:existence|uniqueness)(?: :|$)",
)
# At the start of a sentence: the text turns to one direction of an equivalence, and supposes its premise unsaid.
DIRECTION = _words(
    r"conversely|(?:necessity|sufficiency|(?:only )?if)(?: part| direction)?(?: :|$)|\( [⇒⇐] \)|[⇒⇐](?: :|$)",
    r"(?:\S+ ){0,4}the (?:converse|(?:other|forward|reverse|backward|opposite|if|only if) (?:direction|implication))",
)
# Right before a symbol: it has another value from here on.
REBINDS = _words(
    r"(?:^|(?:[,:;(]|we|may|can|now|by|after|upon|to|us|then|and|so|first|next|\w+ly) )"
    r"(?:(?:replac|rescal|scal|(?:re)?normali[sz]|shift|translat|(?:re)?cent(?:e?r)|negat|modif|perturb|truncat|redefin"
    r"|relabell?|renam|reorder|renumber|permut|swapp?|switch|interchang|exchang|increas|decreas|shrink|enlarg|doubl"
    r"|halv|overwrit|reus|reset|chang|flipp?|revers)(?:e|y|ing|ying)?)(?: the \w+(?: of)?)?(?: ◦ (?:,|and|with))*$"
)
# Right after a symbol: likewise.
IS_REBOUND = _words(r"now (?:denote|stand|mean|refer)s?|(?:is|are|be) (?:now )?re(?:plac|defin|scal|us)ed")
# At the start of a sentence: what it supposes takes the place of the last supposition about its symbols.
SUPPOSES_ANEW = _words(
    r"(?!.*\b(?:also|further\w*|addition\w*|moreover)\b)"
    r"(?:(?:now|next|finally|second) (?:, )?(?:we |let us )?(?:suppose|assume)|(?:suppose|assume) (?:now|next|finally))"
)
# Right after a symbol: nothing that was supposed of it holds any longer.
IS_ARBITRARY = _words(r"(?:now )?(?:be|is) (?:now |again )?(?:arbitrary|unrestricted)")
# At the start of a sentence with no claim: it names the case that the next sentences are about.
NAMES_CASE = _words(
    r"(?:\S+ ){0,5}(?:case|consider|suppose|assume|treat|handle|turn to)",
    r"(?:\S+ )?(?:if|when|for)(?: ◦| and| ,)*(?: :)?$",
)
CASES = _words(
    r"cases?|possibilities|alternatives|regimes|options|situations|scenarios|regions|ranges|branches|subcases",
    r"distinguish\w*|split\w*|[dt]r?ichotomy|separately|(?:according (?:to|as)|depending on) (?:whether|the sign|◦)",
)
# In a sentence: what it says is known from before.
AS_KNOWN = _words(
    r"shown|showed|proved|proven|established|seen|saw|know|knowing|known|thanks to|in view of|in mind|owing to|due to",
    r"earlier|above|before|already|previous\w*|preceding|recall\w*|remember",
)
# In a sentence: a range in it may not be that of its symbol.
NO_DECLARATION = _words(
    r"or|not?|never|if|iff|when|whether|unless|until|would|could|might|may|can|should|must|want|needs?|show|prove|vs"
    r"|instead|than|examples?|eg|instance|cases?|hypothes[ie]s|null|alternative|events?|constraints?"
    r"|conditions?(?! number)|(?:probability|chance) (?:that|of)|respectively|while|whereas|but|test\w*|region|regime"
    r"|versus|ideally|typical\w*|usual\w*|often|only|except|some|least|most|terms?|sum|integral|part|subject"
)
# Before the last formula of a sentence that has no other verb for it: the sentence asserts it.
LEADS_UP = _words(
    r"(?:is|are|equals?|reads|as|that|forces|gives us|tells us|:|, and)$",
    r"^(?:under|in|on|at|with|by|after|from|for) (?:this|that|these|such an?)(?: \w+)?$",
)
# In a sentence: what it leads up to may not be so.
WAVERS = _words(
    r"or|not?|never|if|iff|whether|unless|would|could|might|may|should|must|want|need|goal|show|prove|claim|instead"
    r"|than"
    r"|such|so that|examples?|eg|instance|wrong|false|hypothes[ie]s|null|events?|constraints?|conditions?|criteri\w+"
    r"|probability|chance|case|possib\w+|option|question|requir\w+|equivalent\w*|same|form|only|idea|problem|aim"
    r"|to \w+ that|(?:assume|suppose)(?!.* then )"
    r"|(?:define|write|denote|think|view|treat|regard|choose|pick|take|set)\w*"
)
# All the words before a formula in a proof's text: it is asserted.
ADVERBS = re.compile(
    r"(?:(?:and|but|this time|there|again|still|indeed|in fact|of course|at once|always"
    r"|(?:trivial|evident|obvious|plain|sure|certain|simp|direct|immediate|necessari|according|explicit)ly|likewise"
    r"|(?:in|on|for) (?:this|that|which|such an?|either|each|both|the \w+) (?:case|situation|regime"
    r"|range|region|interval)s?"
    r"|(?:by|after) (?:an? )?(?:\w+ )?(?:inspection|symmetry|computation|calculation|algebra|expansion))(?: ?,)? ?)+"
)
OPENS_CRITERIA = _words(
    r"(?:if|iff|whenever|are equivalent)(?: it satisfies| the following \w+(?: \w+)?)?(?: :)?(?: <list>)?$"
)
CASE_NUMBER = re.compile(r"(?:sub)?case (?:\( )?\w+(?: \))?|\w+ (?:sub)?case")
LONE_FORMULA = re.compile(
    r"(?:(?:\( )?\w{1,3} \) |(?:first|second|third|last|final)(?:ly)? (?:[,:] )?)?(?:\( )?◦(?: (?:and|,) ◦)*(?: \))?"
    r"(?:$| :| , (?:so|then|in which case|whence|giving|which gives)\b)"
)
# All of a title: it may name a case.
CASE_TITLE = re.compile(r"(?:(?!(?:that|we|is|then|so|hence|thus)\b)\S+ ){0,4}◦(?: \))?(?:$| :)")
# Right after a formula: the words before it only name it.
HOLDS = _words(r"(?:holds|is (?:true|valid))(?: for| on| with|$)")
# Right after a formula: it names a case.
IN_WHICH_CASE = _words(r"(?:, |\( )?in which case")
# Before a list of hypotheses, each of which may have a few words after it.
INTRODUCES = _words(r"let|fix|suppose|assume")
# In a sentence: it appeals to a known result, which the library may have.
NAMES_RESULT = _words(
    r"hoeffding|bernstein|chernoff|mcdiarmid|azuma|bennett|markov|chebyshev|jensen|cauchy|lder|young|pinsker|massart",
    r"cantelli|paley|union bound|bounded differences?|triangle inequality|am gm",
)
# In a sentence: it rests on an earlier result of the paper, with no reference.
APPEALS_TO_EARLIER = _words(
    r"(?:by|from|using|applying|invoking|in view of|thanks to) (?:(?:the|our) (?:\w+ )?)?(?:lemma|proposition"
    r"|theorem|corollary)",
    r"the (?:\w+ )?(?:lemma|proposition|corollary)(?: above)? (?:gives|yields|shows|implies|tells)",
)
# Right before and after a reference: the result is a tool, and not what is being proved.
USES_RESULT = re.compile(
    r"\b(?:by|from|apply\w*|using|use|invok\w+) (?:\w+ )?\||\| (?:\w+ )?(?:yields|gives|implies|shows|tells|applied)\b"
)
# Before a definition: the symbol had that meaning all along.
RECALLS_MEANING = _words(
    r"recall\w*|remember\w*|by (?:its )?definition|definition of|(?:is|was|are) (?:defined|given)|^(?:here|where)$"
)
# At the start of a sentence: it is about the one symbol that the last sentence brought in.
IT_IS = _words(
    r"(?:(?:we )?(?:assume|suppose) (?:\w+ )?(?:that )?it|they(?: all| each)?|each(?: of them)?)(?= is| are| ha)"
)
# In a sentence: the properties that it gives are supposed.
SETS_UP = _words(r"let|fix|suppose|assum\w+|consider|given|for (?:an?|any|all|every|each)|if|where")
# In a sentence outside any proof: it says what a word means, or what form something has.
DEFINES_A_WORD = _words(
    r"(?:say|said|call|called)(?: \S+)* (?:if|iff|when|whenever|provided)",
    r"(?:an?|the) (?:\w+ ){1,3}◦ (?:is|are) (?:[\w◦]+ ){1,9}(?:if|iff)",
    r"of the (?:following )?form",
    r"^an? (?:\S+ ){1,7}is : ◦",
)
# In a sentence outside any proof: its equations set something up.
SETS_OUT = _words(
    r"updates?|algorithms?|iterat(?:es|ions?)|recursi\w+|recurrence|model",
    r"given by|written as|objective|problem|notation",
)
# Right before a formula: it is a definition, whatever its left side.
DEFINES = _words(
    r"(?<!well )(?:defin(?:e|es|ed|ing)|denot(?:e|es|ed|ing))"
    r"(?: (?!(?:above|before|earlier|previously|is|are|then|so|thus|hence|we|gives?|yields?|bounded)\b)[\w◦()]+"
    r"| , denoted .* ,)* (?:by|as|to be|via|through|as follows|according to|:)(?: [:,])?$",
    r"define (?:the|an?) (?:\w+ ){0,2}event$|where (?:the (?:\w+ ){1,3})?◦ is(?: given by)?(?: :)?$",
)
# Right before a formula in the text: it is known from before.
APPEALS = _words(
    r"(?:us(?:e|es|ed|ing)|by|from|with|appl(?:y|ying)|employing|given|under|know that) (?:the|our|its) (?:\w+ ){0,2}"
    r"(?:assumption|hypothesis|definition|property|condition|relation|formula|constraint|rule|equation)(?: that)?$",
    r"(?:substitut\w+|plug\w*(?: in)?) the (?:\w+ ){1,2}$",
)
# Before a list of displays: they are asked for, and not derived.
DEMANDS = _words(
    r"(?:let(?!.*, so that)|choose|pick|take|set|find|select|define|suppose|assume|exists?|consider|want|need)"
    r"(?: (?!then|hence|thus)\S+)* (?:so|such) that(?: (?!we|then)\w+)*(?: ◦)?(?: :)?$",
    r"(?:satisfying|(?<!, )(?:that|which) satisf(?:y|ies)|and satisfy)(?: the \w+(?: \w+)?)?(?: :)?$",
    r"(?:we|to|must|also) (?:require|impose|enforce|demand)(?: that| the following)?(?: :)?$",
    r"(?:set|class|space|family) of (?:all )?\w+ (?:(?!we|then)\S+ )*(?:with|such that|st|for which)(?: :)?$",
    r"(?:normali[sz]e|scale|rescale) (?:\S+ ){1,4}(?:so|such) that$",
    r"(?:in order to|to (?:achieve|ensure|guarantee|make)) (?:\S+ )*we (?:must have|need|require)(?: that)?(?: :)?$",
    r"^the (?:requirement|condition|constraint|assumption)(?: that)?$",
    r"\b(?:if|assume that) (?:[\w◦]+ ){0,9}(?:condition|assumption|property)(?! number)"
    r"(?!.*\b(?:then|we|implies|gives)\b).*",
    r"(?:under|impose|with|to) the (?:following )?(?:\w+ )?(?:conditions?|constraints?|assumptions?)(?: that)?(?: :)?$",
    r"(?:sufficient|necessary|following) conditions? (?:\S+ ){0,16}(?:is|are)(?: given by)?(?: [:,])?$",
    r"setting (?:the|this|its) (?:derivative|gradient) (?:equal )?to zero(?: :)?$",
    r"(?:we|to|must) solve (?:\([^)]*\) )?(?:the )?(?:following )?(?:equations?|objective|system|problem)(?: :)?$",
    r"(?:can|may) (?:choose|pick|set) [\w◦ ]* (?:as follows|to be)(?: :)?$",
    r"consider the following (?:\w+ )?(?:example|model)(?: :)?$",
)
# Before a formula: it is another's result, or that of another day.
QUOTES = _words(
    r"(?:theorem|lemma|inequality|law|result|rule|bound) (?:[^◦]* )?(?:states|says|tells us)",
    r"well known|it is known|(?:they|authors?) (?:show|prove)\w*|(?:is|are) (?:\w+ )?(?:known|refer+ed to) as",
    r"(?:last (?:time|lecture|week)|previous (?:lecture|chapter))[^◦]* (?:proved|showed|saw|derived|shown|seen)",
)
# Right before an equation: it says what something is.
SAYS_WHAT = _words(
    r"(?:the|an?|its|our|their) .*\b(?:is|are)(?: (?:now|simply|just|given by|as follows|the [\w ]+))*(?: [:,])?$",
    r"(?:has|have|takes?) the (?:following )?form(?: :)?$|(?:has|with) (?:the )?(?:pdf|pmf|density|cdf)(?: :)?$",
    r"(?:with|consider) the following \w+(?: [:,])?$",
    r"definitions? of (?:[\w◦]+ ){0,7}(?:as|is|:|)$",
)
# Before any formula of a sentence: the text turns to the event of the last bound, or to its complement.
_THAT_EVENT = r"(?:this|that|the) (?:(?:bad|failure|rare|unlikely) )?event"
OFF_THE_EVENT = _words(
    rf"on (?:the|its) complement(?:ary event| of {_THAT_EVENT})?(?! of)|on the good event(?! ◦)",
    rf"(?:outside(?: of)?|off|barring|away from|except on) {_THAT_EVENT}(?! ◦| that| where| of)",
    rf"(?:when|if|suppose|assume)(?: that)? (?:{_THAT_EVENT}|this) (?:does not (?:occur|happen)|fails to occur)",
    rf"(?:when|if|suppose|assume)(?: that)? {_THAT_EVENT} (?:does not hold|fails)|unless this (?:happens|occurs)",
)
ON_THE_EVENT = _words(r"(?:on|under|within) th(?:is|at) (?:good )?event")
# At the start of a sentence: it is about the event that its first formula names.
ON_NAMED_EVENT = _words(r"(?:\w+ (?:, )?)?(?:on|under) (?:the (?:good )?event )?◦(?= ,| we| it| one)")
# In a sentence: the derivative before it is 0 from here on.
SETS_TO_ZERO = _words(
    r"(?:set|setting|equating) (?:this|it|that|the)(?: derivative| gradient| expression)? (?:equal )?to (?:zero|0|◦)"
)
# In a sentence: only some of the formulas that follow it hold.
ALTERNATIVES = _words(r"one of the (?:following|\w+ (?:following )?(?:conditions|events|inequalities|cases))")
# Before formulas: they are events or cases.
LISTS_EVENTS = _words(
    r"(?:following|below|these) (?:(?:two|three|four|bad|good) )*events(?!.*\b(?:we|then|so|probabilit\w+)\b)",
    r"(?:two|three|four|following) (?:\w+ )?(?:cases|possibilities|regimes) [:,(](?: ◦| ,| and| or| namely)*$",
)
# Right before equations: they are an algorithm or a model.
SETS_OUT_NOW = _words(
    r"(?:update(?: rule| step| equation)?s?|iterations?|algorithm|method|scheme|model)(?: (?:of|for)(?: \S+){1,5})?"
    r" (?:is|are|reads?|proceeds|works|takes? the form|:)(?: (?:given by|as follows|defined by|simply))?(?: :)?$"
)
# All that a proof has said before a reference: that is what it proves.
NAMES_ITS_RESULT = re.compile(r"(?:\( |(?:\( )?(?:proof )?of )(?:theorem|lemma|proposition|corollary|claim)")
# All that a proof says, if it is none.
NO_PROOF = re.compile(
    r"|(?=[^◦]*$)(?:\S+ ){0,8}(?:omit\w*|exercise|to the reader|homework|classical|standard|well known|folklore|(?:see"
    r"|found in)(?! that)).{0,80}"
)
# Right before an equation in the text: the words are the name of its left side, or it is the best value.
NAMES_IN_PASSING = _words(
    r"namely$|in terms of$|refer to$|(?:generated|computed|formed|modell?ed) (?:as|via|according to)$",
    r"(?:the|an?|our|its)(?: (?!(?:that|to|in|on|at|near|for|with|by|from|and|as|of)\b)\w+){1,4}(?: of| given by)?$",
    r"call(?: this| it)?$|(?:minimi[sz]ed|maximi[sz]ed|attained|achieved) at$",
)
# In a sentence: what it names is one of several, or need not be so.
SPECULATES = _words(
    r"or|not?|if|iff|when|whether|unless|would|could|might|may|can|want|need|goal|show|prove|versus|instead|than|such"
    r"|examples?|eg|instance|cases?|wrong|naive|incorrect|false|hypothes[ie]s|null|events?|equations?|constraints?"
    r"|conditions?(?! number)|solutions?|form|line"
    r"|probability (?:that|of)|respectively|while|whereas|but|test\w*|claim|points?|boundary|plane|curve"
)
# Before a formula: it is what the words before it mean.
SPELLS_OUT = _words(
    r"^[^<]*◦ (?:is|are|satisfies|has) (?:an? |the )?[\w◦][^<]*, (?:ie|that is|meaning(?: that)?|in the sense that)"
    r"(?: ,| :)?(?: for (?:all|any|every|each)(?: [\w◦]+){1,4}(?: [,:])?)?$"
)
# In the few words before an equation: they are no label such as "Two wells:".
NO_LABEL = re.compile(
    r"^(?:in|for|at|on|as|after|with|or|and|ie|that|this|it|\w+ly)\b|,$|\b(?:we|is|are|has|have|◦)(?!\w)(?!.*:$)"
)
# Before an equation: the text or an algorithm makes it so.
MAKES_SO = _words(
    r"(?:chooses?|selects?|picks?|plays|(?<!the )(?:outputs|returns)|predicts|proposes?|estimates? \S+ (?:by|with|as)"
    r"|called"
    r"|known as|refer to|we (?:use|adopt|model|parameteri[sz]e)(?! the (?:fact|identity|inequality)))"
)
# Right before an equation: it brings in an example.
EXHIBITS = _words(r"(?:consider|use|take) (?:the|an?) (?:[\w◦]+ ){0,4}(?:function|loss|model|objective|map)(?: :)?$")
# In a sentence: it draws a consequence.
INFERS = _words(
    r"then|thus|hence|therefore|so|consequently|follows(?! :|$)|since|because|(?<!given )by|using|from|gives?"
    r"|yields?|get|obtain|impl\w+|finally|⇒|solution|simplif\w+|reduces?|becomes?|equal\w*|^\w+ing"
)
# Before a formula: some word asserts it.
ASSERTS = _words(
    INFERS.pattern,
    r"ha(?:ve|s)|holds?|that|know|see|find|note|recall|conclude|satisf\w+|also|and|but|now|again|where|here|further\w*"
    r"|moreover|however|indeed|in (?:particular|fact|addition|other words|summary)|ie|(?:similar|equivalent|clear)ly"
    r"|(?:in)?equality|bound\w*|estimate|lemma|theorem|property|convex\w*|smooth\w*|lipschitz|\w+ing"
    r"|probability|surely",
)
# Before a formula: it is asked for, whatever the verb.
NAMES_DEMAND = _words(
    r"^(?:(?:so|thus|hence|then|now) (?:, )?)?(?:the|an?|our|this) (?:\w+ ){0,2}"
    r"(?:constraint|condition|criterion|requirement|hypothesis|task|set|region|event)s? (?:\w+ ){0,3}"
    r"(?:is|are|becomes?|reads?|states|reduces)",
    r"is enough|^compare|^either|^an? \w+ satisfying",
)
# Before a formula: it tells which things the symbol or the word is about.
DELIMITS = _words(
    r"^(?:let ◦ (?:be|denote)|define(?: ◦ (?:as|to be))?|denote by ◦) the (?:\w+ ){0,2}(?:event|set|time|class|number"
    r"|index|family|collection|region)(?: (?!then|we|and)[\w◦]+)* (?:that|which|where|when|with|satisfying|as|st)$"
)
# Right after an equation: it only names the subject of the sentence.
PREDICATE = _words(
    r"(?:is|are|has|satisfies|be|denotes?) (?!true|false|equivalent|obvious"
    r"|immediate|clear|trivial|valid|just|by|a consequence)\w+"
)
DEPENDENCE = _words(r"without independence|(?:suppose|assume|let) (?:\S+ ){1,6}(?:are|be) (?:dependent|correlated)")
INDEPENDENCE = _words(r"(?<!wise )(?<!not )(?<!without )(?<!linear )(?<!linearly )independen(?:ce|t(?! of))|iid")
# In a sentence: it uses the formula before at other values.
APPLIES_AGAIN = _words(
    r"summing|sum (?:this|these|them|over)|add(?:ing)? (?:\w+ )?up|iterating|unrolling|applying (?:this|it)"
    r"|in place of",
    r"(?:switch|swap|interchang|exchang|revers)\w* (?:the roles|◦ and ◦)|by symmetry",
)
SAME_HYPOTHESES = _words(
    r"(?:under|in|with|assume) the (?:same )?(?:assumptions|conditions|hypotheses|setting|setup) (?:of|as in)"
)
# In a sentence: what it calls fixed is so only given something.
CONDITIONALLY = _words(r"condition(?:ed|al|ally|ing) on|given ◦ (?:, )?(?:\w+ )*◦ (?:is|are) (?:fixed|constants?)")
# In a sentence: it is about every outcome, whatever event the text was on.
ALWAYS = _words(r"(?<!almost )always|surely|deterministically|with probability one|(?:every|all) outcomes?")
# Before and after the variable of a "for all": words narrow its range.
NARROWS = re.compile(
    r"\b(?:non ?zero|(?:ir)?rational|distinct|different|unit|convex|concave|symmetric|definite|lipschitz"
    r"|primes?|even|odd|large|small|such|other|(?:sub|non )?optimal|feasible|admissible|bad|good|active|interior"
    r"|stationary|critical|fixed points?|roots?|zeros|solutions?|eigen\w+|(?:min|max)imi[sz]ers?"
    r"|(?!fixed|bounded|valued)\w+ed)(?: \w+)? \|"
    r"|\b(?:all|any|every|each) (?:\w+ )?(?!(?:real|valued|positive|(?:non)?negative|fixed|given|possible|arbitrary|two"
    r"|three|the|single|input|time|of) )\w+ (?:point|example|sample|instance|input|state|node|vertex|pair)s? \|"
    r"|\| (?:\w+ly )?(?:large|small|big|close|near|except|outside|\w+ than|not|whose|(?:that|which) (?:is|are|lies?)"
    r"|above|after|along|around|before|below|between|beyond|but one|inside|until|up to|within|lying(?! in ◦)"
    r"|(?:in|on|at|of|with|where|such that|for which|satisfying)(?= \w)(?! (?:\w+ )?probab| for| all)"
    r"|\w+ed by|\w+al to)\b"
)
# Right after a formula: it holds only in a place that words name.
IN_A_PLACE = _words(r"(?:on|near|outside|inside) the (?!other|one|event|whole|real|entire)\w+(?! ◦)")
# In a sentence: what it supposes outlasts the section.
THROUGHOUT = _words(
    r"throughout(?! (?:this|the) (?:sub)?section)|from now on|in (?:this|the) (?:whole )?(?:chapter|paper)"
)
COUNTABLE = _words(r"countabl[ey]|infinitely many|infinite (?:sequence|family|collection|set)|(?:is|be) infinite")
# A supposition that ends with its brackets says nothing of the formula after them.
SUPPOSED_ASIDE = re.compile(rf"\( [^(){SYMBOL}]*\b(?:assum|suppos)[^(){SYMBOL}]*\)")
# In a display, without its braces and spaces: an objective, and then its constraints.
PROGRAM = re.compile(r"\\(?:to|rightarrow)\\(?:min|max)|(?i:min|max).*(?:\\\\|quad).{0,30}?(?i:subject\W*to|s\.\W*t\.)")
# In a sentence, with its short formulas written out: `log` has the base 2 in this paper.
BINARY_LOGARITHMS = _words(
    r"(?:all (?:\w+ )?|^(?:\S+ ){0,5})(?:logarithms|logs) (?:\w+ ){0,6}(?:base (?:2|two)|binary)",
    r"log (?:\w+ )?(?:denotes|stands for|is|means|for|to denote) (?:the )?"
    r"(?:binary logarithm|logarithm (?:\w+ ){0,2}base 2)",
)
ABSURD = _words(r"contradict\w*|absurd|impossible|contrary|cannot (?:\w+ )?(?:hold|happen|occur)")
# Right before a formula: the sentence states a general rule, and opens no case.
STATES_RULE = _words(r"(?:note|recall|observe|notice|since|because) (?:that )?if$")
