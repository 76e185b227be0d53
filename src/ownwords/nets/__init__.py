"""PyTorch: the training loop, networks and objectives. Plain settings load without it."""
