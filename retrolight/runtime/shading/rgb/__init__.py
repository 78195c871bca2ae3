"""The RGB path on the CPU."""
