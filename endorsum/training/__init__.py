"""Fine-tuning the abstractor."""
