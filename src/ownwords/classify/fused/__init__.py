"""One kernel from a text's UTF-8 to its probabilities; see docs/results/prediction-speed.md."""
