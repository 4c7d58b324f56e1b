"""SPIR-V as data: its numbers, and a file as instructions. Compilers and back ends read it."""
