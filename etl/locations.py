"""A source or target as the user gave it: a path, a database or Spark, and how much of it may be shown."""

import os
import re
import unicodedata
from pathlib import Path
from typing import Literal
from urllib.parse import parse_qsl, quote, quote_plus, unquote, unquote_plus

from segmentation.text import Text, UserError

Kind = Literal["path", "database", "spark"]

SQLITE_ENDINGS = (".db", ".sqlite", ".sqlite3")
HIDDEN = "***"
# A home holds customers' names and money, so it is for its owner alone. On Windows it inherits its
# parent's rights instead, or a scheduled task's account would be locked out.
HOME_MODE = 0o777 if os.name == "nt" else 0o700

BAD_URL = Text(
    "数据库地址写得不对。应类似 postgresql://用户:${密码的环境变量}@主机/库名；密码中若有 @ 等符号，"
    "请放在环境变量里。",
    "The database URL is not valid. It should look like "
    "postgresql://user:${PASSWORD_VARIABLE}@host/database. "
    "A password with @ or other symbols is best taken from the environment in this way.",
)

_PASSWORD = r"pass(?:word|wd|phrase)?\d?|pwd|secret|token|密码|口令"
_SECRET_KEY = rf"(?:{_PASSWORD}|(?<!ssl)(?<!ssl_)key|credentials?)"
# As libpq, ODBC and Spark Connect write them. ODBC puts braces round a value that holds a semicolon.
_SECRET_PAIR = re.compile(rf"({_SECRET_KEY}\s*=\s*)(\{{(?:[^}}]|\}}\}})*\}}(?!\}})|[^;]*)", re.I)
_VARIABLE = r"\$\{\w+\}"
# Stricter than SQLAlchemy, which takes the parts of a mistyped password for a host, a port or a database.
_DATABASE_URL = re.compile(
    rf"""(?P<scheme>[\w+]+://)
    (?:(?P<user>[^:/?\s;,=：；，]*) (?::(?P<password>(?:(?!\?\w+=)[^@])*))? @)?
    (?P<place>(?P<host>\[[\w:.%]+\]|[^/:?@;=&：]*) (?::(?P<port>\d{{0,5}}|{_VARIABLE}))? (?:/[^?@;=&]*)?)
    (?:\?(?P<query>(?:[\w.+ -]+=.*)?))?""",
    re.X,
)
_SPARK_URL = re.compile(
    r"(?P<place>(?:spark|sc)://[^@;?=&\s]+)(?P<parameters>;[^?]*)?(?:\?(?P<query>.*))?",
)
_SQLITE_URL = re.compile(r"sqlite(?:\+\w+)?:///(?:file:)?(?P<path>[^?]+)(?:\?.*)?")
_LOGIN = re.compile(r"(?<=//)([^/:@]*:)([^@]*)(?=@)")  # in a URL within a query
_NOT_A_PATH = re.compile(
    rf"""\w\w:\s*([/\\]|$)                   # a scheme
    | (?<![a-z])(?:{_PASSWORD})\s*[=:]
    | [:/\\].*@                             # user:secret@host, and Oracle's user/secret@service
    | [/\\].*:                              # a URL that lost its scheme's colon
    """,
    re.I | re.X,
)


def kind_of(location: str) -> Kind:
    """Refuse what is neither a sound URL nor a path, without repeating it: it may hold a password."""
    if _SPARK_URL.fullmatch(location):
        return "spark"
    if sqlite_file(location) or (_database_url(location) and not location.startswith(("spark:", "sc:"))):
        return "database"
    if _is_path(location):
        return "path"
    raise UserError(BAD_URL)


def sqlite_file(location: str) -> Path | None:
    """The file, if the location is a SQLite database."""
    if url := _SQLITE_URL.fullmatch(location):
        path = unquote(url["path"])
    elif location.lower().endswith(SQLITE_ENDINGS):
        path = location
    else:
        return None
    return _expanded(path) if path != ":memory:" and _is_path(path) else None


def local_path(location: str) -> Path | None:
    """The file or folder that holds a source's tables, if this computer has one."""
    if spark := _SPARK_URL.fullmatch(location):
        location = dict(parse_qsl(spark["query"] or "")).get("parquet", "").removeprefix("file://")
    return sqlite_file(location) or (_expanded(location) if location and _is_path(location) else None)


def fit_to_show(location: str) -> str:
    """Any location, even a malformed one, for a message or a stored run."""
    if spark := _SPARK_URL.fullmatch(location):
        tables = [
            f"{key}={re.sub('//.*@', '//', value).partition('?')[0]}"
            for key, value in parse_qsl(spark["query"] or "")
            if key in ("database", "parquet")
        ]
        return _with_query(spark["place"], tables)
    if file := sqlite_file(location):
        return f"sqlite:///{file}"
    if url := _database_url(location):
        return _address(url, url["password"] and HIDDEN)
    return location if _is_path(location) else HIDDEN


def fit_to_save(location: str) -> str:
    """A location as the user typed it, for the settings file: whole, but with a variable for each secret.

    Paths are made absolute, so that the settings hold from any folder.
    """
    kind = kind_of(location)
    if file := sqlite_file(location):
        return "sqlite:///" + str(file.resolve()).replace("%", "%25").replace("?", "%3F")
    if kind == "path":
        return str(_expanded(location).resolve())
    variables: dict[str, str] = {}

    def variable(secret: str) -> str:
        if not secret or re.fullmatch(_VARIABLE, secret):
            return secret
        number = f"_{len(variables) + 1}" if variables else ""
        return variables.setdefault(secret, f"${{ANTSEG_PASSWORD{number}}}")

    def without_secrets(text: str) -> str:
        for pattern in (_LOGIN, _SECRET_PAIR):
            text = pattern.sub(lambda found: found[1] + variable(found[2]), text)
        return text

    def option(pair: str) -> str:
        key, equals, value = pair.partition("=")
        if re.search(f"{_SECRET_KEY}$", key, re.I):
            return key + equals + variable(value)
        plain = unquote_plus(value)  # odbc_connect holds a whole connection string
        safe = without_secrets(plain)
        return pair if safe == plain else key + equals + quote(safe, safe="${}/:@=;")

    url = (_SPARK_URL if kind == "spark" else _DATABASE_URL).fullmatch(location)
    assert url
    if kind == "spark":
        address = url["place"] + without_secrets(url["parameters"] or "")
    else:
        address = _address(url, url["password"] and variable(url["password"]))
    return _with_query(address, [option(pair) for pair in (url["query"] or "").split("&") if pair])


def without_secrets_of(location: str, message: str) -> str:
    """A driver's or Spark's message, which may repeat any part of the URL."""
    address, _, query = location.partition("?")
    url = _database_url(location)
    secrets = [url["password"] or ""] if url else []
    for part in [address, *query.split("&")]:
        for text in (part, unquote_plus(part)):
            secrets += [found[2] for pattern in (_LOGIN, _SECRET_PAIR) for found in pattern.finditer(text)]
    forms = {form for s in secrets for form in (s, unquote(s), quote_plus(s), s.strip("{}")) if form}
    for secret in sorted(forms, key=len, reverse=True):
        message = message.replace(secret, HIDDEN)
    return message


def _database_url(location: str) -> re.Match[str] | None:
    url = _DATABASE_URL.fullmatch(location)
    if not url or location.startswith("sqlite") or " " in url["host"]:
        return None
    if url["password"] is None and re.match(r"[^:/]*:[^@]*@", location[url.end("scheme") :]):
        return None  # an @ in the query, which SQLAlchemy would take for the end of a password
    port = url["port"] or ""
    return None if port.isdecimal() and int(port) > 65535 else url


def _address(url: re.Match[str], password: str | None) -> str:
    login = "" if url["user"] is None else url["user"] + (f":{password}" if password else "") + "@"
    return url["scheme"] + login + url["place"]


def _with_query(address: str, options: list[str]) -> str:
    return address + (f"?{'&'.join(options)}" if options else "")


def _is_path(location: str) -> bool:
    """False for a URL or a connection string, however mistyped. What exists already may have any name."""
    path = _expanded(location)
    known = next(filter(os.path.exists, (path, *path.parents)), Path())
    rest = str(path).removeprefix(str(known)).lstrip("/\\")
    return not _NOT_A_PATH.search(unicodedata.normalize("NFKC", rest))  # a Chinese keyboard's ：and ＠ too


def _expanded(path: str) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's own raises for a name such as ~$book.xlsx)
