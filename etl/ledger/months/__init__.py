"""The book's months: which must be read, reading them, and what is kept of each."""
