"""Letter case and spacing, which most tokenisers drop and a completion needs back."""
