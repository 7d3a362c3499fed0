"""On loopback: an OpenID Connect provider, and nginx with HTTPS, set up as the dashboard's manual has it."""

import os
import re
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import trustme

from support.servers import free_port

MANUAL = Path(__file__).parents[1] / "docs" / "dashboard.md"
CONFIG = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server {{
        listen 127.0.0.1:{port} ssl;
        ssl_certificate server.pem;
        ssl_certificate_key server.pem;
        {location}
    }}
}}
"""


def program(name):
    return shutil.which(name, path=os.pathsep.join([os.environ["PATH"], "/usr/sbin"]))


@contextmanager
def provider():
    """Gives its address. It needs an older Authlib than ours, and so an environment of its own."""
    port = free_port()
    with _listening([program("oidc-provider-mock"), "--port", str(port), "--require-nonce", "true"], port):
        yield f"http://localhost:{port}"  # to a browser, another site than the dashboard's 127.0.0.1


@contextmanager
def nginx(port, dashboard_port):
    location = re.search(r"```nginx\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)[1]
    with tempfile.TemporaryDirectory() as folder:
        certificate = trustme.CA().issue_cert("127.0.0.1")
        certificate.private_key_and_cert_chain_pem.write_to_path(Path(folder, "server.pem"))
        config = CONFIG.format(port=port, location=location.replace("8501", str(dashboard_port)))
        Path(folder, "nginx.conf").write_text(config, encoding="utf-8")
        with _listening([program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"], port):
            yield


@contextmanager
def _listening(command, port):
    with subprocess.Popen(command) as process:
        try:
            while not _answers(port):
                assert process.poll() is None, f"{command[0]} did not start"
                time.sleep(0.05)
            yield
        finally:
            process.kill()


def _answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
