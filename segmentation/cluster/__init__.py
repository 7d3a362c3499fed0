"""Clustering estimators: arrays in, labels out. `__init__.pyi` lists them.

Each is imported when first named, since a monthly run uses the plain functions here and would otherwise
wait for scikit-learn. For that reason too, GCBP, PCBP and their combination each have two modules.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
