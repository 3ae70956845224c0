"""What is wrong with a model: one search over many kinds of misfit, with one p-value, and repairs."""
