"""Which labelled rows train a candidate, and which score it."""
