"""The palette path on the CPU."""
