"""Inference on a GPU: Triton kernels and CUDA graphs. Imported only where there is one."""
