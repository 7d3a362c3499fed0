"""The firm's extra columns: finding each in the source, reading it, and telling what kind it is."""
