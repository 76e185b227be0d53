"""Behind the labelling page: the answers on disk, and advice on them. See docs/how-to/label.md."""
