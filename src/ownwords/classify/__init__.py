"""Heads, and the classifiers made of an encoder and a head."""
