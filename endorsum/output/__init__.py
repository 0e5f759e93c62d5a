"""The store that a run leaves under OUTPUT."""
