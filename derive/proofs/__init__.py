"""Checking claims and theorems."""

from derive.proofs.budget import OutOfTime

__all__ = ["OutOfTime"]
