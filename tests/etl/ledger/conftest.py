import pytest

from segmentation.text import UserError
from support.servers import mariadb, mysql, postgresql, spark_connect, spark_master  # noqa: F401
from tests.etl.ledger.branches import build, golden_tables, save


@pytest.fixture
def tables():
    """The golden branch, for a test to change."""
    return golden_tables()


@pytest.fixture
def built(tables, tmp_path):
    return lambda **settings: build(save(tables, tmp_path / "tables"), **settings)


@pytest.fixture
def refusal(built):
    """The report on the changed branch."""

    def message(**settings):
        with pytest.raises(UserError) as error:
            built(**settings)
        assert error.value.message("zh") != error.value.message("en")
        return str(error.value)

    return message
