"""The library of checked results, one to a file."""
