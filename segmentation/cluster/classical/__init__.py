"""The classical algorithms that no library supplies."""
