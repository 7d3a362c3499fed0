"""The evidence that a source is whole and khxfzl is right."""
