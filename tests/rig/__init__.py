"""What the tests and the benchmarks run the product with."""
