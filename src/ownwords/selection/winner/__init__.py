"""From the winning candidate to the model that is saved."""
