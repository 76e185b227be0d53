"""Readers and writers of vector files. docs/vector-files.md describes them."""
