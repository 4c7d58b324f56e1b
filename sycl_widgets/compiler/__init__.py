"""From source text to machine code, by way of a worker process and a cache on disk."""
