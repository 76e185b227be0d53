"""The public names that need no labels: search, topics, similarity and duplicates."""
