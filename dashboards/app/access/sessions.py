"""Sign-ins are kept on the server, so that they can be ended there. The cookie is only a random token."""

import hmac
import secrets
import time

from dashboards.app import database
from dashboards.app.site import Site

COOKIE = "antseg_session"
LIFETIME = 30 * 24 * 3600


def begin(site: Site, email: str) -> str:
    token, now = secrets.token_urlsafe(32), time.time()
    database.execute(site.home, "DELETE FROM sessions WHERE ends < ?", now)
    row = _digest(site, token), email, now + LIFETIME
    database.execute(site.home, "INSERT INTO sessions VALUES (?, ?, ?)", *row)
    return token


def email_of(site: Site, token: str) -> str | None:
    query = "SELECT email FROM sessions WHERE digest = ? AND ends > ?"
    rows = database.read(site.home, query, _digest(site, token), time.time())
    return rows[0][0] if rows else None


def end_all(site: Site, email: str) -> None:
    database.execute(site.home, "DELETE FROM sessions WHERE lower(email) = lower(?)", email)


def _digest(site: Site, token: str) -> str:
    """The file holds nothing that would sign anybody in, and under a new secret no token is found in it."""
    return hmac.digest(site.auth()["cookie_secret"].encode(), token.encode(), "sha256").hex()
