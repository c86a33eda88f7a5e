"""Selectors under a law that the user chooses."""
