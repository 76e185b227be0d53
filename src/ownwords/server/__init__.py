"""A model behind HTTP. See docs/how-to/serving.md."""
