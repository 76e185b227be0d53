"""Train word vectors on a corpus."""
