"""Tell junk from good text, and say why."""
