"""Small emulators of PICO-8 and TIC-80, and carts to run on them, for tests and benchmarks."""
