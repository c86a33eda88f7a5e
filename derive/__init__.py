"""Check, derive and test bounds in learning theory and statistics."""
