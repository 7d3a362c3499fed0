import ast
import inspect
import re

import pytest

from segmentation import cluster


@pytest.mark.parametrize("name", cluster.__all__)
def test_each_parameter_has_its_type_default_and_meaning_where_the_constructor_is(name):
    estimator = getattr(cluster, name)
    owner = next(base for base in estimator.__mro__ if "__init__" in vars(base))
    entries = re.findall(r"^(\w+) : .+, default=(.+)\n    \S", inspect.cleandoc(owner.__doc__), re.MULTILINE)
    assert {key: ast.literal_eval(default) for key, default in entries} == estimator().get_params()
