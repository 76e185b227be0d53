"""Errors, progress, threads, compiled primitives and the method table."""
