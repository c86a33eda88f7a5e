"""Terms: what is proved, evaluated and printed. With `derive.kernel`, this is all that "proved" trusts."""

from derive.terms.declarations import declare
from derive.terms.errors import InputError
from derive.terms.parser import parse, parse_statement
from derive.terms.statement import Statement
from derive.terms.text import to_text, type_to_text
from derive.terms.tree import (
    FALSE,
    INT,
    ONE,
    REAL,
    RELATIONS,
    SET,
    TRUE,
    ZERO,
    Bind,
    Num,
    Op,
    Sym,
    Term,
    Type,
    conjunction,
    conjuncts,
    indicator,
    num,
    op,
    sort_of,
)
from derive.terms.variables import children, free_symbols, fresh_name, is_random, substitute, subterms

__all__ = [
    "FALSE", "INT", "ONE", "REAL", "RELATIONS", "SET", "TRUE", "ZERO", "Bind", "InputError", "Num", "Op", "Statement",
    "Sym", "Term", "Type", "children", "conjunction", "conjuncts", "declare", "free_symbols", "fresh_name", "indicator",
    "is_random", "num", "op", "parse", "parse_statement", "sort_of", "substitute", "subterms", "to_text",
    "type_to_text",
]  # fmt: skip
