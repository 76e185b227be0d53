"""One kernel from a text's UTF-8 to its probabilities; see docs/reference/methods.md."""
