"""Several theorems as one text: a setting that they share is said once, and one cites another by its number."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import count, product
from string import ascii_uppercase

from derive.render.latex.citations import resolved
from derive.render.latex.drafts import TypesetTheorem
from derive.render.latex.page import Page, renamed
from derive.render.latex.setting import Clause, Setting, sentences, shared


def assembled(drafts: Sequence[TypesetTheorem], page: Page) -> str:
    labels = _distinct([draft.label for draft in drafts])
    cited = {draft.identity: label for draft, label in zip(drafts, labels, strict=True) if draft.identity}
    letters = ("".join(word) for length in count(1) for word in product(ascii_uppercase, repeat=length))
    groups = {
        user: (name, common, users[0])
        for (common, users), name in zip(shared([draft.setting for draft in drafts]), letters, strict=False)
        for user in users
    }
    blocks = []
    for k, draft in enumerate(drafts):
        name, common, first = groups.get(k, ("", (), k))
        said = sentences(tuple(item for item in draft.setting if item in common), page)
        texts = [page.paragraph(f"Setting {name}.", "\n".join(said))] if common and k == first else []
        if draft.heading:
            rest = tuple(item for item in draft.setting if item not in common)
            body = stated(rest, draft.claims, page, f"In Setting {name}," * bool(common))
            texts.append(page.theorem(draft.heading, labels[k], body))
        texts += [resolved(draft.proof, draft.mentions, cited, page), draft.remarks and page.remark(draft.remarks)]
        theirs, ours = _keys(drafts[first].setting), _keys(draft.setting)
        aliases = {ours[item]: f"{labels[first] or first}:{theirs[item]}" for item in common if item in ours}
        blocks.append(renamed("\n\n".join(filter(None, texts)), f"{labels[k] or k}:", aliases))
    return page.finished("\n\n".join(blocks))


def stated(setting: Setting, claims: str, page: Page, opening: str = "") -> str:
    lead = sentences(setting, page, opening)
    if claims.startswith(" "):  # Several parts.
        return "\n".join([*lead, "Then the" if lead else f"{opening} the" if opening else "The"]) + claims
    return "\n".join([*lead, "Then" if lead else opening or "We have"]) + claims


def _keys(setting: Setting) -> dict[object, int]:
    return {item: item.key for item in setting if isinstance(item, Clause) and item.key}


def _distinct(labels: Sequence[str]) -> list[str]:
    seen, found = Counter[str](), []
    for label in labels:
        seen[label] += 1
        found.append(f"{label}:{seen[label]}" if label and seen[label] > 1 else label)
    return found
