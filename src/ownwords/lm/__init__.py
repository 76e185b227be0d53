"""Language models: n-grams, LSTMs and causal transformers, and their perplexity."""
