"""The model stages, and the Summarizer that runs them in turn."""
