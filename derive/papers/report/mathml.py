"""A formula's items as MathML, which browsers typeset without scripts or fonts from elsewhere."""

from __future__ import annotations

import re
from html import escape

from derive.papers.math.items import CELL, ROW, Item, Items
from derive.papers.math.notation import OPERATORS

_LIMITS = {*"∑∏⋃⋂", "max", "min", "sup", "inf", "lim", "limsup", "liminf", "argmin", "argmax"}
_ACCENTS = dict(zip("\u0302\u0303\u0304\u0307\u0308\u030c\u0306\u20d7\u030a", "^~‾˙¨ˇ˘→˚", strict=True))
_SPACE = '<mspace width="0.17em"/>'


def _tag(name: str, text: str, attributes: str = "") -> str:
    return f"<{name}{attributes}>{escape(text)}</{name}>"


def row(items: Items) -> str:
    written: list[str] = []
    position = 0
    while position < len(items):
        item, scripts = items[position], {}
        position += item.kind != "script"
        while position < len(items) and items[position].kind == "script" and items[position].text not in scripts:
            scripts[items[position].text] = row(items[position].parts[0])
            position += 1
        base = "<mrow/>" if item.kind == "script" else _item(item)
        names = ("munder", "mover", "munderover") if item.text in _LIMITS else ("msub", "msup", "msubsup")
        if scripts:
            name = names[2 if len(scripts) == 2 else "^" in scripts]
            base = f"<{name}>{base}{scripts.get('_', '')}{scripts.get('^', '')}</{name}>"
        written.append(_SPACE + base + _SPACE if item.text in OPERATORS else base)
    return f"<mrow>{''.join(written)}</mrow>"


def _item(item: Item) -> str:
    parts = [row(part) for part in item.parts]
    match item.kind:
        case "letter" | "name":
            plain = re.sub("[\u0300-\u036f\u20d7]", "", item.text)
            base = _tag("mi", plain)
            for accent in item.text.removeprefix(plain):
                base = _accented(base, accent)
            return base
        case "number":
            return _tag("mn", item.text)
        case "sign":
            return _tag("mo", item.text.replace("-", "−").replace("*", "∗"), ' stretchy="false"')
        case "group":
            tall = any(each.kind in ("form", "table") or each.text in "∑∏∫" for each in item.parts[0])
            opener, closer = (
                _tag("mo", sign, f' stretchy="{str(tall).lower()}" lspace="0" rspace="0"') for sign in item.text
            )
            return f"<mrow>{opener}{parts[0]}{closer}</mrow>"
        case "form":
            return _form(item.text, parts)
        case "table":
            return _table(item)
        case "word" | "unknown":
            return _tag("mtext", f"\xa0{item.text}\xa0" if item.text[:1] in "\\" or item.kind == "word" else "⍰")
    return _SPACE if item.kind == "layout" else "<mrow/>"


def _accented(base: str, accent: str) -> str:
    return f'<mover accent="true">{base}<mo stretchy="false">{_ACCENTS.get(accent, "_")}</mo></mover>'


def _form(name: str, parts: list[str]) -> str:
    inside = "".join(parts)
    if name == "binom":
        return f'<mrow><mo>(</mo><mfrac linethickness="0">{inside}</mfrac><mo>)</mo></mrow>'
    return f"<m{name}>{inside}</m{name}>" if name in ("frac", "sqrt", "root") else _accented(inside, name)


def _table(item: Item) -> str:
    rows: list[list[list[Item]]] = [[[]]]
    for each in item.parts[0]:
        if each.text == ROW:
            rows.append([[]])
        elif each.text == CELL:
            rows[-1].append([])
        else:
            rows[-1][-1].append(each)
    cells = "".join(f"<mtr>{''.join(f'<mtd>{row(tuple(cell))}</mtd>' for cell in cells)}</mtr>" for cells in rows)
    opener, closer = ("{", "") if "cases" in item.text else ("[", "]")
    return f"<mrow><mo>{opener}</mo><mtable>{cells}</mtable><mo>{closer}</mo></mrow>"


def formula(items: Items) -> str:
    return f'<math displaystyle="true">{row(items)}</math>'
