"""No message sends a person on the page to the settings file for what the form can do."""

import importlib
import pkgutil
import re

import pytest

import etl
from dashboards.app.views.mapping.advice import for_the_form
from etl.files.cells import NOT_A_DATE
from etl.ledger.checks.coverage import IF_REALLY_SO
from etl.ledger.checks.mistakes import IF_RIGHT
from etl.ledger.ledger import NO_SUCH_NAME
from etl.ledger.months.loading import OTHER_MAPPING
from etl.ledger.sources.parts import UNKNOWN_KEY
from etl.settings import UNREADABLE
from segmentation.text import Text, same

ABOUT_THE_FILE = re.compile(
    r"\[(ledger|tables|columns|headers|summaries|order_kinds|currencies|rates|units)\b"
    r"|设置文件|to the settings|encoding = \"gb"
)


def messages():
    for module in pkgutil.walk_packages(etl.__path__, "etl."):
        if (
            module.name.startswith(("etl.ledger.", "etl.files.", "etl.monthly."))
            and "setup" not in module.name
        ):
            yield from (v for v in vars(importlib.import_module(module.name)).values() if isinstance(v, Text))


@pytest.mark.large
def test_every_message_that_names_a_setting_points_to_the_form():
    naming = {message for message in messages() if ABOUT_THE_FILE.search(message.zh + message.en)}
    assert len(naming) > 15
    # One asks for files. The other is about a name that the source lacks, which the form has no field for.
    for message in naming - {OTHER_MAPPING, NO_SUCH_NAME}:
        reworded = for_the_form(message)
        assert not ABOUT_THE_FILE.search(reworded.zh + reworded.en), reworded


def test_the_field_is_named_and_the_condition_kept():
    assert for_the_form(IF_REALLY_SO) == Text(
        "请补上缺少的文件；若数据确实如此，请在本页的“查看或修改全部对应关系”中勾选“数据有缺漏时也继续”。",
        " Add what is missing. If the data really is so, tick “Go on when part of a table is missing” under "
        "“Review or change the whole mapping” on this page.",
    )
    typed = for_the_form(IF_RIGHT.format(value="tgk 2025-03, qtsr")).en
    assert 'set “Tables and months confirmed as right” to "tgk 2025-03, qtsr" under' in typed
    assert "if the year comes last, choose “Order of dates”" in for_the_form(NOT_A_DATE).en


def test_what_only_the_file_can_mend_stays_as_it_is():
    for message in (UNREADABLE, UNKNOWN_KEY.format(section="tables", key="x", known="y"), same("a = b")):
        assert for_the_form(message) == message
