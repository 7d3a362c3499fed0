"""One running dashboard: its home folder, its address, and whether people must sign in."""

import ipaddress
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from etl.settings import FILE_NAME, load_settings
from segmentation.text import Language, Text, UserError

SECRETS_FILE = "secrets.toml"
AUTH_KEYS = ("redirect_uri", "cookie_secret", "client_id", "client_secret", "server_metadata_url")
CALLBACK = "/oauth2callback"
DEFAULT_PORTS = {"http": ":80", "https": ":443"}
SHORTEST_COOKIE_SECRET = 32
FEWEST_SIGNS = 8  # different ones; 32 random hexadecimal digits have about 14
EXAMPLE = "random characters"  # the manual's words

BEYOND_LOOPBACK = Text(
    "在 {host} 上提供看板，其他电脑就能看到客户数据，因此必须先配置登录。",
    "On {host} other computers could reach the customers' data, so the dashboard needs sign-in first.",
)
NO_PROVIDER = Text(
    "请在 {path} 的 [auth] 小节中填写 OIDC 登录所需的：{keys}。",
    "For OIDC sign-in, give these under [auth] in {path}: {keys}.",
)
NO_USERS = Text(
    "请在 {path} 中用 [[dashboard.users]] 列出允许登录的用户。",
    "List the users who may sign in under [[dashboard.users]] in {path}.",
)
UNREADABLE = Text(
    "无法读取 {path}。它应是 UTF-8（无 BOM）编码的 TOML 文件，[auth] 下的各项值都要加英文引号。",
    "{path} cannot be read. It must be TOML in UTF-8 without a BOM, with each value under [auth] in quotes.",
)
WEAK_SECRET = Text(
    "{path}：cookie_secret 应是至少 {length} 位的随机字符，不能照抄手册里的示例。",
    "{path}: cookie_secret must be at least {length} random characters, and not the manual's example.",
)
BAD_REDIRECT = Text(
    "{path}：redirect_uri 应是看板的地址加上 /oauth2callback，如 https://antseg.example.com/oauth2callback。",
    "{path}: redirect_uri must be the dashboard's address followed by /oauth2callback, "
    "such as https://antseg.example.com/oauth2callback.",
)


@dataclass(frozen=True)
class Site:
    home: Path
    lang: Language | None = None  # None: each browser's own
    origin: str | None = None  # the address at which people sign in; None where there is no sign-in

    def auth(self) -> dict[str, Any]:
        """Read anew each time, so that a changed secret needs no restart."""
        path = self.home / SECRETS_FILE
        auth = _auth_section(path)
        if absent := [key for key in AUTH_KEYS if not (isinstance(auth.get(key), str) and auth[key])]:
            raise UserError(NO_PROVIDER.format(path=path, keys=", ".join(absent)))
        secret = auth["cookie_secret"]
        if len(secret) < SHORTEST_COOKIE_SECRET or len(set(secret)) < FEWEST_SIGNS or EXAMPLE in secret:
            raise UserError(WEAK_SECRET.format(path=path, length=SHORTEST_COOKIE_SECRET))
        address = urlsplit(auth["redirect_uri"])
        if address.scheme not in DEFAULT_PORTS or not address.hostname or address.path != CALLBACK:
            raise UserError(BAD_REDIRECT.format(path=path))
        return auth


def open_site(home: Path, host: str, lang: Language | None) -> Site:
    """Refuse to serve other computers without sign-in, or anyone with half of it."""
    site, users = Site(home, lang), load_settings(home).dashboard.users
    if is_loopback(host) and not users and not _auth_section(home / SECRETS_FILE):
        return site

    problems: list[Text] = []
    try:
        address = urlsplit(site.auth()["redirect_uri"])
    except UserError as error:
        problems += error.problems
    if not users:
        problems.append(NO_USERS.format(path=home / FILE_NAME))
    if problems:
        raise UserError(*([] if is_loopback(host) else [BEYOND_LOOPBACK.format(host=host)]), *problems)
    name = address.netloc.lower().removesuffix(DEFAULT_PORTS[address.scheme])  # as a browser writes it
    return Site(home, lang, f"{address.scheme}://{name}")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _auth_section(path: Path) -> dict[str, Any]:
    try:
        return dict(tomllib.loads(path.read_text(encoding="utf-8")).get("auth", {}))
    except FileNotFoundError:
        return {}
    except OSError, ValueError, TypeError:  # the parser's own words could quote a secret
        raise UserError(UNREADABLE.format(path=path)) from None
