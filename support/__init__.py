"""What the tests and the benchmarks share: servers, a browser, sample points and plain-Python kernels."""
