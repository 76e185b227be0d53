"""Word vectors and embedding tables."""
