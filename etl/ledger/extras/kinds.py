"""Whether an extra column is a number or text, whether it is personal, and whether it is a risk level."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from etl.files import cells
from etl.files.sheet import header_key
from etl.ledger.extras.rows import Rows
from etl.settings import Settings
from segmentation.groups import Extra, banded
from segmentation.text import Text

PERSONAL_HEADER = re.compile(
    "电话|手机|座机|传真|证件|证号|身份证|护照|地址|住址|邮箱|邮件|微信|qq|卡号|账号|姓名|联系人|生日|出生|配偶|备注"
    r"|phone|mobile|(?<![a-z])tel(?![a-z])|fax|passport|id_?(no|num|card)|address|e-?mail|wechat|birth|contact"
    r"|(full|first|last|sur)_?name|remark|sjh|lxdh|sfz|zjhm|zjbh"
)
# A card or ID number, a mobile number, a landline, or an email address. The digits of a fraction are none.
PERSONAL_VALUE = r"(^|[^\d.])(\d{15}|(86)?1[3-9]\d[- ]?\d{4}[- ]?\d{4}(\.0)?($|[^\d.]))|^0\d{2,3}-\d{7}|\w@\w"
FREE_TEXT = 300  # a column with more different words than this describes single people
RISK_HEADER = re.compile("风险.{0,4}(等级|级别|类型|能力)|^risk(_?(level|rating|grade))?$|fxdj")

NO_NUMBER = Text(
    '不是数字。请改正或留空；若这一列是文字，请在 [extra.{name}] 下写 kind = "text"。',
    "is not a number. Mend it or leave it empty. If the column is text, "
    'put kind = "text" under [extra.{name}].',
)


def _needs_number(name: str, settings: Settings) -> bool:
    conditions = (condition for own in settings.lists.values() for condition in own.where)
    is_compared = any(field == name and sign[0] in "<>" for field, sign, _ in conditions)
    return is_compared or bool(settings.segments.attribute_weights.get(name) or settings.extra[name].bands)


def typed(
    name: str, settings: Settings, rows: Rows, at: pa.Array, earlier: Extra | None
) -> tuple[Extra, pd.Series]:
    """A column keeps its kind and bands from month to month, unless the settings say otherwise."""
    extra, needs_number = settings.extra[name], _needs_number(name, settings)
    said = header_key(extra.column), name.casefold()
    encoded = pc.dictionary_encode(rows.texts[name])
    words, codes = encoded.dictionary, encoded.indices.to_numpy()
    words = pc.if_else(pa.array(cells.is_nothing(words) & ~cells.matches(words, "^无$")), "", words)
    sample = words[:1_000]
    personal_values = int(cells.matches(sample, PERSONAL_VALUE).sum())
    is_personal = any(map(PERSONAL_HEADER.search, said)) or 4 * personal_values > len(sample)
    is_personal = (
        (is_personal or bool(earlier and earlier.personal)) if extra.personal is None else extra.personal
    )

    kind = "text" if is_personal else extra.kind or ("number" if needs_number else earlier and earlier.kind)
    if kind != "text":
        percents = cells.mask(pc.ends_with(words, "%"))
        numbers, bad = cells.parse_amounts(pc.utf8_rtrim(words, "%"), rows.table.sheets[0][0].decimal_mark)
        is_code = cells.matches(sample, r"^0\d").any()
        # A stray word among numbers is reported, and does not make the column text.
        are_numbers = np.isfinite(numbers)[codes].sum() > 4 * bad[codes].sum()
        kind = kind or ("number" if are_numbers and not is_code else "text")
    if kind == "number":
        rows.complain(extra.column, rows.texts[name], bad[codes], NO_NUMBER.format(name=name))
        values = pa.array(np.where(percents, (numbers / 100).round(12), numbers)[codes]).take(at).to_pandas()
        bands = tuple(sorted(set(extra.bands))) or (earlier and earlier.bands) or banded(values.to_numpy())
    else:
        values, bands = cells.without_point_zero(words).take(codes).take(at).fill_null("").to_pandas(), ()
        is_personal |= extra.personal is None and len(words) > FREE_TEXT
    is_risk = any(map(RISK_HEADER.search, said)) if extra.risk_level is None else extra.risk_level
    found = Extra(
        kind=kind, personal=is_personal, risk_level=is_risk, in_list=rows.table.is_list, bands=bands
    )
    return found, values
