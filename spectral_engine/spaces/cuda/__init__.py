"""The block space on a CUDA device. Every module but `source` needs CuPy."""
