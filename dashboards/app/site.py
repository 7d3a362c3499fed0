"""One running dashboard: its home folder, its address, and whether people must sign in."""

import ipaddress
import tomllib
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from etl.settings import FILE_NAME, load_settings
from segmentation.text import Language, Text, UserError

SECRETS_FILE = "secrets.toml"
AUTH_KEYS = ("redirect_uri", "cookie_secret", "client_id", "client_secret", "server_metadata_url")
SHORTEST_COOKIE_SECRET = 32  # whoever guesses it can sign in as anybody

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
    "{path}：cookie_secret 应是至少 {length} 位的随机字符。",
    "{path}: cookie_secret must be at least {length} random characters.",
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


def open_site(home: Path, host: str, lang: Language | None) -> Site:
    """Refuse to serve other computers without sign-in, or anyone with half of it."""
    secrets, users = home / SECRETS_FILE, load_settings(home).dashboard.users
    auth = _auth_section(secrets)
    if is_loopback(host) and not auth and not users:
        return Site(home, lang)

    problems = []
    if absent := [key for key in AUTH_KEYS if not (isinstance(auth.get(key), str) and auth[key])]:
        problems.append(NO_PROVIDER.format(path=secrets, keys=", ".join(absent)))
    if not users:
        problems.append(NO_USERS.format(path=home / FILE_NAME))
    if problems:
        raise UserError(*([] if is_loopback(host) else [BEYOND_LOOPBACK.format(host=host)]), *problems)
    if len(auth["cookie_secret"]) < SHORTEST_COOKIE_SECRET:
        raise UserError(WEAK_SECRET.format(path=secrets, length=SHORTEST_COOKIE_SECRET))
    address = urlsplit(auth["redirect_uri"])
    if address.scheme not in ("http", "https") or not address.hostname or address.path != "/oauth2callback":
        raise UserError(BAD_REDIRECT.format(path=secrets))
    return Site(home, lang, f"{address.scheme}://{address.netloc.lower()}")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _auth_section(path: Path) -> dict[str, str]:
    try:
        return dict(tomllib.loads(path.read_text(encoding="utf-8")).get("auth", {}))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, TypeError):  # the parser's own words could quote a secret
        raise UserError(UNREADABLE.format(path=path)) from None
