"""The compiled loops that several algorithms share."""
