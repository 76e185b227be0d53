"""Labels as people and tools write them. docs/reference/labels.md gives the rules."""
