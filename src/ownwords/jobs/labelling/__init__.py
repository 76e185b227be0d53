"""The jobs that get labels, and check them."""
