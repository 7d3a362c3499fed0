"""The registry of clustering methods. Importing it loads no scikit-learn, SciPy or numba."""

from segmentation.methods.catalogue import METHODS, Method
from segmentation.methods.checks import check_settings
from segmentation.methods.classifier import Assignment, Classifier
from segmentation.methods.fitting import Clustering, cluster_rows

__all__ = ["METHODS", "Assignment", "Classifier", "Clustering", "Method", "check_settings", "cluster_rows"]
