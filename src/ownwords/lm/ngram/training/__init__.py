"""Estimate an n-gram model on all cores, in a fixed amount of memory."""
