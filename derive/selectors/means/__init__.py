"""The meaning of `E`, `P` and `Var` in a guarantee, and their estimates."""
