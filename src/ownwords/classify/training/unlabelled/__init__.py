"""Learning from unlabelled texts, by guessing their classes."""
