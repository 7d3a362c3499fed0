"""Customer segments for a brokerage: the command line and the Python face."""
