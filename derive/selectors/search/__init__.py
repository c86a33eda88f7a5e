"""The search for a case, or a law, that breaks a guarantee."""
