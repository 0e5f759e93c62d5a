"""Inference on a CPU: Numba kernels for what waits on memory, and FBGEMM for the products."""
