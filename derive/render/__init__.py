"""Terms, theorems and reports, written out for people to read."""
