"""Splits, trials, paired statistics and model selection."""
