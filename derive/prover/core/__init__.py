"""What every method stands on. It imports no engine and no theory."""
