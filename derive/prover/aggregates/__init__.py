"""Reasoning term by term under a sum or an expectation. Both are linear and positive, so they share the methods."""
