"""The text around the formulas: which are steps, and which facts each may use. `manuscript` is the way in.

`outline` finds sentences and blocks. `leads`, `roles` and `links` tell from `wording` what each formula is for, and
`descriptions` and `qualities` find the facts in words. `context` walks through the sentences, `recording` and `worded`
keep their steps and facts, and `scopes` lets those expire.
`settings` and `standing` end a fact sooner where its letters or its setting change, and `topics` tells what a passage
speaks of. `guesses` takes facts at other values, and `readings` gives them all as terms.
"""
