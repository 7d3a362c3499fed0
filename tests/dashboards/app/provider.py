"""A small OpenID Connect provider on loopback: discovery, a sign-in form, codes, and signed ID tokens."""

import base64
import json
import secrets
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey

CLIENT_ID, CLIENT_SECRET = "antseg", "the-client-secret"
FORM = b'<form method="post"><label>Email <input name="email"></label><button>Continue</button></form>'


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        issuer, path = self.server.issuer, urlsplit(self.path).path
        if path == "/authorize":
            return self.reply(200, FORM, {"Content-Type": "text/html"})
        if path == "/keys":
            return self.reply_json({"keys": [self.server.key.as_dict(private=False)]})
        return self.reply_json(
            {
                "issuer": issuer,
                "authorization_endpoint": f"{issuer}/authorize",
                "token_endpoint": f"{issuer}/token",
                "jwks_uri": f"{issuer}/keys",
                "id_token_signing_alg_values_supported": ["RS256"],
            }
        )

    def do_POST(self):
        address = urlsplit(self.path)
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        if address.path == "/authorize":
            asked, code = dict(parse_qsl(address.query)), secrets.token_urlsafe()
            self.server.codes[code] = {"sub": form["email"], "email": form["email"], "nonce": asked["nonce"]}
            back = f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"
            return self.reply(303, b"", {"Location": back})

        client = base64.b64encode(f"{CLIENT_ID}:{CLIENT_SECRET}".encode()).decode()
        if self.headers["Authorization"] != f"Basic {client}":
            return self.reply(401, b"", {})
        now = int(time.time())
        claims = {"iss": self.server.issuer, "aud": CLIENT_ID, "iat": now, "exp": now + 600}
        claims |= self.server.codes.pop(form["code"]) | {"email_verified": True}
        token = jwt.encode({"alg": "RS256", "kid": "only"}, claims, self.server.key)
        return self.reply_json({"id_token": token, "access_token": "unused", "token_type": "Bearer"})

    def reply_json(self, value):
        self.reply(200, json.dumps(value).encode(), {"Content-Type": "application/json"})

    def reply(self, status, body, headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def identity_provider():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.issuer = f"http://127.0.0.1:{server.server_port}"
        server.key, server.codes = RSAKey.generate_key(2048, {"kid": "only"}), {}
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.issuer
        finally:
            server.shutdown()


def write_secrets(home, port=8501, issuer="http://127.0.0.1:9", **changes):
    auth = {
        "redirect_uri": f"http://127.0.0.1:{port}/oauth2callback",
        "cookie_secret": secrets.token_hex(32),
        "client_id": CLIENT_ID,
        "client_secret": CLIENT_SECRET,
        "server_metadata_url": f"{issuer}/.well-known/openid-configuration",
    } | changes
    lines = [f'{key} = "{value}"' for key, value in auth.items() if value]
    (home / "secrets.toml").write_text("\n".join(["[auth]", *lines]), encoding="utf-8")
