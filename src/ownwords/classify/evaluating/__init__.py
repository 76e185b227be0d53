"""Scoring a classifier's answers against the true labels."""
