"""Files to tokens: includes, Markdown, macros and conditionals."""
