"""Checking claims and theorems."""
