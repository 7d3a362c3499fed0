"""The other ant and genetic algorithms of the source papers."""
