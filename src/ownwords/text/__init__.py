"""Tokenisers, vocabularies and the corpus."""
