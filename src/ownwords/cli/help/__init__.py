"""Help, from the commands' docstrings: `pages` says what it holds, and `screen` prints it."""
