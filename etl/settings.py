"""The settings file, home/settings.toml: what it may hold, reading it and changing it."""

import os
import re
import tomllib
from collections.abc import Mapping, MutableMapping
from decimal import Decimal
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import quote

from pydantic import AfterValidator, Field, ValidationError, ValidationInfo, field_validator
from pydantic_core import ErrorDetails

from etl.access import DashboardSettings
from etl.files.atomic import replacing
from segmentation.expected import ONE_OF, expected
from segmentation.settings import CallSettings, ListSettings, Section, SegmentSettings
from segmentation.text import Text, UserError, same

FILE_NAME = "settings.toml"
MAX_BYTES = 1_000_000
UNANSWERED = "?"  # what `antseg init` writes where the user must decide
IGNORE = "ignore"  # the user's word that a file or column does not matter
MOST_YUAN_A_UNIT = 50  # no currency is dearer, but banks quote rates for a hundred units
MIN_MEMORY = 256 * 10**6

SummaryClass = Literal[
    "deposit", "withdrawal", "transfer", "reversal", "trade", "repo", "product", "memo", "other"
]
OrderClass = Literal["trade", "other"]
Rate = Annotated[Decimal, Field(ge=Decimal("0.00000001"), lt=MOST_YUAN_A_UNIT)]


def bytes_of(memory: str) -> int:
    size = re.fullmatch(r"([0-9]{1,6}(?:\.[0-9]+)?) ?([MG])B?", memory.strip().upper())
    return int(float(size[1]) * {"M": 10**6, "G": 10**9}[size[2]]) if size else 0


def _enough_memory(memory: str) -> str:
    if bytes_of(memory) < MIN_MEMORY:
        raise ValueError(same('"256MB", "2GB", "16GB" …'))
    return memory


def _known_encoding(encoding: str) -> str:
    try:
        "".encode(encoding)
    except LookupError, ValueError:
        raise ValueError(same('"utf-8", "gb18030", "utf-16" …')) from None
    return encoding


def _tables_and_months(written: str) -> str:
    named = [" ".join(one.lower().split()) for one in re.split("[,，、]", written) if one.strip()]
    if not all(re.fullmatch(r"[a-z]+( [0-9]{4}-[0-9]{2})?", one) for one in named):
        raise ValueError(same('"khqsfy 2025-10", "tgk 2025-03, qtsr" …'))
    return ", ".join(named)


class LedgerSettings(Section):
    """How the counter system's tables are to be understood."""

    commission: Literal["gross", "net"] = "gross"
    customer_digits: Annotated[int, Field(ge=1, le=32)] | None = None  # pad shorter numbers with zeros
    date_order: Literal["ymd", "dmy", "mdy"] = "ymd"
    allow_gaps: bool = False  # go on when the tables show that part of one is missing
    unlinked_reversals: bool = False  # take any transfer with the wrong sign for a reversal
    confirmed: Annotated[str, AfterValidator(_tables_and_months)] | None = None  # right, however they look
    database_schema: str | None = None

    @property
    def confirmations(self) -> list[str]:
        return self.confirmed.split(", ") if self.confirmed else []


def _column_name(name: str) -> str:
    if not re.fullmatch(r"[^\W\d_]\w{0,29}", name):
        raise ValueError(
            Text(
                "不超过 30 个字的名称，只含文字、数字和下划线",
                "a name of up to 30 letters, digits and underscores",
            )
        )
    return name


def _title(name: str) -> str:
    if not (0 < len(name) <= 40 and name.isprintable() and name == name.strip()):
        raise ValueError(Text("1 到 40 个字的名称", "a name of 1 to 40 characters"))
    return name


def _distinct(tiers: dict[str, float]) -> dict[str, float]:
    if len(set(tiers.values())) < len(tiers):
        raise ValueError(Text("每一档各有不同的门槛", "a different threshold for each tier"))
    return tiers


class ExtraSettings(Section):
    """A column of the firm's own. What is None is told from its header and its values."""

    column: Annotated[str, Field(min_length=1)]
    table: str | None = None  # without a date
    kind: Literal["text", "number"] | None = None
    personal: bool | None = None
    risk_level: bool | None = None
    bands: Annotated[list[float], Field(max_length=20)] = []


MOST_TIERS = 20
Title = Annotated[str, AfterValidator(_title)]


class Settings(Section):
    memory: Annotated[str, AfterValidator(_enough_memory)] = "2GB"
    encoding: Annotated[str, AfterValidator(_known_encoding)] | None = None  # of text and DBF files
    sources: dict[str, str] = {}
    ledger: LedgerSettings = LedgerSettings()
    tables: dict[str, str | list[str]] = {}  # ours, or IGNORE -> the firm's, without its date
    columns: dict[str, dict[str, str]] = {}  # by table, ours -> the firm's
    headers: dict[str, dict[str, str]] = {}  # by table, the firm's -> ours, or IGNORE
    summaries: dict[str, SummaryClass] = {}
    order_kinds: dict[str, OrderClass] = {}
    currencies: dict[str, str] = {}  # the firm's code -> RMB, USD, HKD …
    rates: dict[str, Rate] = {}
    units: dict[str, Annotated[int, Field(ge=1, le=10_000)]] = {}  # a unit of quantity -> shares or bonds
    channels: dict[str, str] = {}  # the firm's code -> the word to show
    customer_types: dict[str, str] = {}
    extra: Annotated[
        dict[Annotated[str, AfterValidator(_column_name)], ExtraSettings], Field(max_length=50)
    ] = {}
    # Each tier's least assets.
    tiers: Annotated[dict[Title, float], Field(max_length=MOST_TIERS), AfterValidator(_distinct)] = {}
    lists: Annotated[dict[Title, ListSettings], Field(max_length=50)] = {}
    segments: SegmentSettings = SegmentSettings()
    calls: CallSettings = CallSettings()
    dashboard: DashboardSettings = DashboardSettings()

    @field_validator(
        "tables",
        "columns",
        "headers",
        "summaries",
        "order_kinds",
        "currencies",
        "rates",
        "units",
        mode="before",
    )
    @classmethod
    def _answered(cls, section: object) -> object:
        if not isinstance(section, dict):
            return section
        return {key: cls._answered(value) for key, value in section.items() if value != UNANSWERED}

    @field_validator("segments")
    @classmethod
    def _known_attributes(cls, segments: SegmentSettings, info: ValidationInfo) -> SegmentSettings:
        if segments.attribute_weights:
            from segmentation.attributes import ATTRIBUTES, FURTHER, further_figures  # which loads numpy

            known = [*ATTRIBUTES, *FURTHER, *info.data.get("extra", ())]
            for name in segments.attribute_weights.keys() - {
                *known,
                *further_figures(segments.attribute_weights),
            }:
                names = ONE_OF.format(names=", ".join([*known, "share_…"]))
                raise ValueError(same(f"attribute_weights.{name} → ") + names)
        return segments

    def locate(self, source: str) -> str:
        """The folder, file or URL that `source` names. In a URL, ${NAME} is taken from the environment."""

        def from_environment(variable: re.Match[str]) -> str:
            if variable[1] not in os.environ:
                raise UserError(UNSET_VARIABLE.format(name=variable[1]))
            return quote(os.environ[variable[1]], safe="")

        location = self.sources.get(source, source)
        return re.sub(r"\$\{(\w+)\}", from_environment, location) if "://" in location else location


UNSET_VARIABLE = Text(
    "数据源地址用到了环境变量 {name}，但它没有设置。请设置后重试。",
    "The source's URL uses the environment variable {name}, which is not set. Set it and try again.",
)
UNREADABLE = Text(
    "无法读取设置文件 {path}：{reason}。请改正，并以 UTF-8 编码保存。",
    "The settings file {path} cannot be read: {reason}. Mend it and save it as UTF-8.",
)
TOML_HINT = Text(
    """提示：文字和中文键名要加英文引号；Windows 路径请用单引号，如 'D:\\柜台'。""",
    """Words and Chinese keys need plain quotes, and a Windows path needs single ones: 'D:\\exports'.""",
)
UNKNOWN_KEY = Text(
    "{path}：没有 {key} 这项设置。请检查拼写，以及它所在的 [小节]。",
    "{path}: there is no setting {key}. Check its spelling and the [section] that it is under.",
)
BAD_VALUE = Text("{path}：{key} 的值不对，应为：{reason}", "{path}: {key} is not valid. Expected: {reason}")


def load_settings(home: Path) -> Settings:
    """The defaults, where there is no file."""
    return _parse(settings_text(home), home / FILE_NAME)


def update_settings(home: Path, changes: Mapping[str, Any]) -> Settings:
    """Merge nested values into the file, keeping its comments. None removes a key."""
    from filelock import FileLock

    try:
        home.mkdir(parents=True, exist_ok=True)
        with FileLock(home / ".settings.lock"):
            return save_settings(home, _changed_text(home, changes))
    except OSError as error:
        raise UserError(UNREADABLE.format(path=home / FILE_NAME, reason=error.strerror)) from None


def changed_settings(home: Path, changes: Mapping[str, Any]) -> Settings:
    """What `update_settings` would give. Nothing is written."""
    return _parse(_changed_text(home, changes), home / FILE_NAME)


def _changed_text(home: Path, changes: Mapping[str, Any]) -> str:
    import tomlkit

    text = settings_text(home)
    _toml(text, home / FILE_NAME)
    document = tomlkit.parse(text)
    _merge(document, changes)
    return tomlkit.dumps(document)


def save_settings(home: Path, text: str) -> Settings:
    """Replace the file, unless the new text has a mistake."""
    settings = _parse(text, home / FILE_NAME)
    with replacing(home / FILE_NAME) as temporary:
        temporary.write_text(text, encoding="utf-8")
    return settings


def settings_text(home: Path) -> str:
    path = home / FILE_NAME
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UserError(UNREADABLE.format(path=path, reason=Text("它超过了 1 MB", "it is over 1 MB")))
        return path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise UserError(UNREADABLE.format(path=path, reason=error.strerror)) from None
    except UnicodeError:
        raise UserError(UNREADABLE.format(path=path, reason=Text("不是 UTF-8", "it is not UTF-8"))) from None


def _toml(text: str, path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        place = re.search(r"at line (\d+), column (\d+)", str(error))
        reason = Text("第 {} 行第 {} 列写法有误".format(*place.groups()) if place else "写法有误", str(error))
        raise UserError(UNREADABLE.format(path=path, reason=reason), TOML_HINT) from None


def _parse(text: str, path: Path) -> Settings:
    written = _toml(text, path)
    try:
        return Settings.model_validate(written)
    except ValidationError as error:
        problems = []
        for key, group in groupby(error.errors(), lambda mistake: _key(mistake, written)):
            mistakes = list(group)
            wording = UNKNOWN_KEY if mistakes[0]["type"] == "extra_forbidden" else BAD_VALUE
            # Values are never shown: one may hold a password.
            problems.append(wording.format(path=path, key=key, reason=expected(mistakes)))
        raise UserError(*problems) from None


def _key(mistake: ErrorDetails, written: Any) -> str:
    """As in the file. Pydantic's location goes on to name the types that it tried."""
    parts = []
    for part in mistake["loc"]:
        if part in (
            written if isinstance(written, dict) else range(len(written)) if isinstance(written, list) else ()
        ):
            written = written[part]
        elif mistake["type"] != "missing":
            break
        parts.append(str(part))
    return ".".join(parts)


def _merge(section: MutableMapping[str, Any], changes: Mapping[str, Any]) -> None:
    for key, value in changes.items():
        if value is None:
            section.pop(key, None)
        elif isinstance(value, Mapping):
            if not isinstance(section.get(key), MutableMapping):
                section[key] = {}
            _merge(section[key], value)
        else:
            section[key] = float(value) if isinstance(value, Decimal) else value
