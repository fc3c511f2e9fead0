"""Compiled kernels: arrays in, arrays out, with the GIL released."""
