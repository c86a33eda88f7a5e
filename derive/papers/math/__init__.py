"""Tokens to formulas, and formulas to terms.

`items`, `brackets`, `layout`, `habits`, `spellings` and `syntax` give a formula's tree. `evidence`, `sorts` and
`chance` cast `votes` on what each symbol is, `usage` answers from them, and `inference` mends the sorts where a
formula would be ill formed. `meaning` gives the term. A module for each kind of notation, such as `products`,
`families`, `ranges`, `logic`, `means`, `linear` and `calculus`, calls back to it through `symbols`. `names` says what
a term's symbols stand for.
"""
