"""Makes what the search found small, and measures by how much it breaks the guarantee."""
