"""The registry of clustering methods.

Scoring a month imports it, so scikit-learn, SciPy and numba are imported only where a fit begins.
"""

from segmentation.methods.checks import check_settings, takes_categories
from segmentation.methods.classifier import Assignment, Classifier
from segmentation.methods.column_groups import AttributeGroups, group_attributes
from segmentation.methods.comparison import Comparison, compare_methods, usual_methods
from segmentation.methods.fitting import Clustering, cluster_rows
from segmentation.methods.judging import judge
from segmentation.methods.registry import METHODS, Method

__all__ = [
    "METHODS",
    "Assignment",
    "AttributeGroups",
    "Classifier",
    "Clustering",
    "Comparison",
    "Method",
    "check_settings",
    "cluster_rows",
    "compare_methods",
    "group_attributes",
    "judge",
    "takes_categories",
    "usual_methods",
]
