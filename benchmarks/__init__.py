"""Scripts that measure quality, speed and memory. Run one with ``python -m benchmarks.NAME``."""
