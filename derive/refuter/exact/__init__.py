"""The exact evaluator. With `derive.terms`, this is all that "refuted" trusts."""
