"""What a screen shows, as values that a link can hold. Results are computed once and shared between visitors."""
