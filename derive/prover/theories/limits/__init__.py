"""Convergence, and what holds for all large n."""
