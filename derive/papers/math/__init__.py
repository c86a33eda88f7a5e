"""Tokens to formulas, and formulas to terms. `usage` and `sorts` tell what each symbol is."""
