"""What is said about segments: their figures, names, rules, movement and drift."""
