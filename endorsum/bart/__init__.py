"""The engine: one BART for synopses, summaries and training, on CPU and CUDA."""
