"""What `antseg init` and the Data page find in a source, and the settings that they write."""
