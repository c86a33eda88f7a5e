"""One check from start to end: search, shrink, explain."""
