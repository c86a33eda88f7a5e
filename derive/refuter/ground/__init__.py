"""A statement at one shape: a graph of scalar operations on finitely many unknowns. Nothing here is trusted."""
