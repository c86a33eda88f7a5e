"""The text around the formulas: which are steps, and which facts each may use. `manuscript` is the way in."""
