"""Maxima and suprema."""
