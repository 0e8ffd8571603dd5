"""Generated signatures and cheques, for the demo, the tests and the benchmarks."""
