"""What `fit` and `compare` tell the user: the results, the verdict and advice."""
