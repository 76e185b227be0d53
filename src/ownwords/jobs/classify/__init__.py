"""The jobs that train and use classifiers."""
