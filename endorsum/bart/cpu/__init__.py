"""Inference on a CPU: kernels compiled by Numba."""
