"""A home's sign-in settings."""

import secrets

from etl.settings import update_settings

CLIENT_SECRET = "the-client-secret"
ANALYST = {"email": "analyst@example.com", "role": "analyst"}
COLLEAGUE = {"email": "colleague@example.com", "role": "analyst"}
VIEWER = {"email": "viewer@example.com", "names": True}


def allow(home, *users):
    update_settings(home, {"dashboard": {"users": list(users)}})


def write_secrets(home, origin="http://127.0.0.1:8501", issuer="http://127.0.0.1:9", **changes):
    auth = {
        "redirect_uri": f"{origin}/oauth2callback",
        "cookie_secret": secrets.token_hex(32),
        "client_id": "antseg",
        "client_secret": CLIENT_SECRET,
        "server_metadata_url": f"{issuer}/.well-known/openid-configuration",
    } | changes
    lines = [f'{key} = "{value}"' for key, value in auth.items() if value]
    (home / "secrets.toml").write_text("\n".join(["[auth]", *lines]), encoding="utf-8")
