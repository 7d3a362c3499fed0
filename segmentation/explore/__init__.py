"""Segments of any table, whatever its columns."""
