"""Clustering estimators: arrays in, labels out."""
