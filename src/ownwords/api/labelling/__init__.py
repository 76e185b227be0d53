"""The public names that get labels, and check them."""
