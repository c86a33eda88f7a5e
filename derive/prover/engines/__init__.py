"""General procedures. They import no theory."""
