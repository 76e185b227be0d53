"""The jobs that need no labels: search, topics, similarity and duplicates."""
