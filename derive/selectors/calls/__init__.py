"""Calling a user's selector: on copies, in silence, and against a clock."""
