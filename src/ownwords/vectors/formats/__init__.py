"""Readers and writers of vector files. docs/reference/vector-files.md describes them."""
