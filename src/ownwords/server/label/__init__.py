"""The labelling page, and the calls that it makes. See docs/how-to/label.md."""
