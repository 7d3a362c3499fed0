"""Real servers on loopback, started once for the whole session.

Use them in a test module or conftest.py with `from support.servers import postgresql, mariadb, mysql`.
"""

import atexit
import functools
import glob
import importlib.util
import itertools
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import pytest
import sqlalchemy as sa

PASSWORD = "s3cret-Passw0rd"
SPARK_ON_FEW_ROWS = {
    "spark.sql.shuffle.partitions": 2,
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
}
_numbers = itertools.count()


class NotInstalled(Exception):
    pass


@dataclass
class Server:
    """A database server, and a user who may do anything on it."""

    admin: sa.URL

    def run(self, *commands, url=None):
        engine = sa.create_engine(url or self.admin, isolation_level="AUTOCOMMIT", poolclass=sa.NullPool)
        with engine.connect() as connection:
            connection.execution_options(no_parameters=True)
            results = [connection.exec_driver_sql(command) for command in commands]
            return results[-1].all() if results[-1].returns_rows else None

    def new_database(self):
        """The URL of a new, empty database."""
        name = f"test{next(_numbers)}"
        self.run(f"CREATE DATABASE {name}")
        return self.admin.set(database=name).render_as_string(hide_password=False)

    def reader(self, url):
        """The URL of a user who has PASSWORD and may only SELECT from the tables now in this database."""
        url, user = sa.make_url(url), f"reader{next(_numbers)}"
        if url.get_backend_name() == "postgresql":
            self.run(
                f"CREATE USER {user} PASSWORD '{PASSWORD}'",
                f"REVOKE TEMPORARY ON DATABASE {url.database} FROM PUBLIC",
                f"GRANT SELECT ON ALL TABLES IN SCHEMA public TO {user}",
                url=url,
            )
        else:
            self.run(
                f"CREATE USER {user}@'127.0.0.1' IDENTIFIED BY '{PASSWORD}'",
                f"GRANT SELECT ON {url.database}.* TO {user}@'127.0.0.1'",
            )
        return url.set(username=user, password=PASSWORD).render_as_string(hide_password=False)


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def _program(name, *folders):
    found = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *folders]))
    if not found:
        raise NotInstalled(f"{name} is not installed")
    return found


def _folder(owner=None):
    """A scratch folder, and the user to run as: database servers refuse to run as root."""
    folder = Path(tempfile.mkdtemp(prefix="antseg-server-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    if not owner or not hasattr(os, "geteuid") or os.geteuid():
        return folder, None
    shutil.chown(folder, owner)
    return folder, owner


def _start(command, folder, ready, user=None, environment=None):
    log = folder / f"server{next(_numbers)}.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            list(map(str, command)), stdout=output, stderr=output, user=user, cwd=folder, env=environment
        )

    def stop():
        process.terminate()
        try:
            process.wait(10)
        except subprocess.TimeoutExpired:
            process.kill()

    atexit.register(stop)
    deadline = time.monotonic() + 240
    while not ready(log):
        if process.poll() is not None or time.monotonic() > deadline:
            raise RuntimeError(log.read_text(errors="replace")[-3000:])
        time.sleep(0.1)


def _says(words):
    return lambda log: words in log.read_text(errors="replace")


def _answers(server):
    def ready(_):
        try:
            return server.run("SELECT 1")
        except sa.exc.OperationalError:
            return False

    return ready


@functools.cache
def start_postgresql():
    folders = sorted(glob.glob("/usr/lib/postgresql/*/bin"), reverse=True)  # noqa: PTH207
    initdb, postgres = _program("initdb", *folders), _program("postgres", *folders)
    folder, user = _folder("postgres")
    (folder / "password").write_text(PASSWORD)
    setup = [
        initdb,
        "-D",
        "data",
        "-U",
        "admin",
        "--pwfile=password",
        "-A",
        "scram-sha-256",
        "-E",
        "UTF8",
        "-N",
    ]
    subprocess.run([*setup, "--locale=C"], user=user, cwd=folder, check=True, capture_output=True)
    port = free_port()
    server = Server(sa.URL.create("postgresql+psycopg", "admin", PASSWORD, "127.0.0.1", port, "postgres"))
    command = [postgres, "-D", "data", "-p", port, "-h", "127.0.0.1", "-k", "", "-F"]
    _start(command, folder, _answers(server), user)
    return server


@functools.cache
def start_mariadb():
    install, mariadbd = _program("mariadb-install-db"), _program("mariadbd", "/usr/sbin")
    folder, user = _folder("mysql")
    common = ["--no-defaults", f"--datadir={folder / 'data'}", "--innodb-log-file-size=16M"]
    subprocess.run(
        [install, *common, "--skip-test-db"], user=user, cwd=folder, check=True, capture_output=True
    )
    return _serve_mysql([mariadbd, *common], folder, user)


@functools.cache
def start_mysql():
    """Oracle's MySQL, which Debian does not carry. MYSQL_PREFIX is where conda-forge's mysql-server is."""
    prefix = os.environ.get("MYSQL_PREFIX")
    mysqld = _program(str(Path(prefix, "bin", "mysqld")) if prefix else "mysqld", "/usr/sbin")
    if b"MariaDB" in subprocess.run([mysqld, "--version"], capture_output=True, check=True).stdout:
        raise NotInstalled("MySQL is not installed: set MYSQL_PREFIX to the folder that holds bin/mysqld")
    folder, user = _folder("nobody")
    common = [mysqld, "--no-defaults", f"--datadir={folder / 'data'}", "--innodb-redo-log-capacity=16M"]
    subprocess.run([*common, "--initialize-insecure"], user=user, cwd=folder, check=True, capture_output=True)
    return _serve_mysql([*common, "--mysqlx=OFF", "--skip-log-bin", "--performance-schema=OFF"], folder, user)


def _serve_mysql(command, folder, user):
    (folder / "start.sql").write_text(
        f"CREATE USER admin@'127.0.0.1' IDENTIFIED BY '{PASSWORD}';\n"
        "GRANT ALL ON *.* TO admin@'127.0.0.1' WITH GRANT OPTION;\n"
    )
    port = free_port()
    server = Server(sa.URL.create("mysql+pymysql", "admin", PASSWORD, "127.0.0.1", port))
    options = [
        f"--port={port}",
        "--bind-address=127.0.0.1",
        "--skip-name-resolve",
        f"--socket={folder / 'socket'}",
        f"--init-file={folder / 'start.sql'}",
        "--character-set-server=utf8mb4",
        "--innodb-flush-log-at-trx-commit=0",
    ]
    _start([*command, *options], folder, _answers(server), user)
    return server


def _spark_environment():
    _program("java")
    found = importlib.util.find_spec("pyspark")
    if not found:
        raise NotInstalled("pyspark is not installed")
    home = Path(found.origin).parent
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    # These JVMs are short-lived, so the optimising compiler and collector only cost time.
    os.environ["JAVA_TOOL_OPTIONS"] = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    return home, os.environ | {"SPARK_HOME": str(home), "PYSPARK_PYTHON": sys.executable}


@functools.cache
def start_spark_master():
    """A master and two workers."""
    home, environment = _spark_environment()
    environment |= {"SPARK_DAEMON_MEMORY": "256m", "SPARK_MASTER_OPTS": "-Dspark.master.rest.enabled=false"}
    folder, _ = _folder()
    port = free_port()
    url, deploy = f"spark://127.0.0.1:{port}", "org.apache.spark.deploy"
    local = ["--host", "127.0.0.1", "--webui-port", 0]
    master = [home / "bin" / "spark-class", f"{deploy}.master.Master", *local, "--port", port]
    _start(master, folder, _says("ALIVE"), environment=environment)
    for name in ("first", "second"):
        worker = [home / "bin" / "spark-class", f"{deploy}.worker.Worker", *local, "-c", 1, "-m", "1g"]
        _start(
            [*worker, "-d", folder / name, url], folder, _says("Successfully registered"), None, environment
        )
    return url


@functools.cache
def start_spark_connect():
    home, environment = _spark_environment()
    folder, _ = _folder()
    port = free_port()
    settings = {
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": port,
        "spark.ui.enabled": "false",
        **SPARK_ON_FEW_ROWS,
    }
    command = [home / "bin" / "spark-submit", "--master", "local[2]"]
    command += [part for key, value in settings.items() for part in ("--conf", f"{key}={value}")]
    command += ["--class", "org.apache.spark.sql.connect.service.SparkConnectServer", "spark-internal"]
    _start(command, folder, _says("Spark Connect server started"), environment=environment)
    return f"sc://127.0.0.1:{port}"


def _fixture(start):
    @pytest.fixture(scope="session")
    def fixture(missing):
        try:
            return start()
        except NotInstalled as error:
            missing(str(error))

    return fixture


postgresql = _fixture(start_postgresql)
mariadb = _fixture(start_mariadb)
mysql = _fixture(start_mysql)
spark_master = _fixture(start_spark_master)
spark_connect = _fixture(start_spark_connect)
