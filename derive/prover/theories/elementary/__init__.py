"""Quotients, abs, max, indicators, roots, exp, log and powers."""
