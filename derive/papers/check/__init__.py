"""Poses each step with its facts, decides it, and says what its verdict rests on."""
