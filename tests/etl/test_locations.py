"""However a location is mistyped, its password is not shown, saved or made a file's name."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from etl.connections import parse_url
from etl.locations import fit_to_save, fit_to_show, kind_of, local_path, without_secrets_of
from etl.settings import Settings
from segmentation.text import UserError

MALFORMED = [
    "host=127.0.0.1 user=me password=hunter2 dbname=crm",
    "host=127.0.0.1 password = 'hunter2' dbname=crm.db",
    "DRIVER={ODBC Driver 18};SERVER=127.0.0.1;UID=me;PWD=hunter2",
    "Server=127.0.0.1;User Id=me;Password=hunter2;",
    "postgresql:/me:hunter2@127.0.0.1/crm",
    "postgresql//me:hunter2@127.0.0.1/crm",
    "postgresql//me:hunter2/crm",
    "postgresql：//me：hunter2＠127.0.0.1/crm",
    "postgresql:\\\\me:hunter2@127.0.0.1\\crm",
    "postgresql://me：hunter2@127.0.0.1/crm",
    "postgresql://me：hunter2/crm",
    "postgresql://me:hunter2/crm",
    "postgresql://me:x@hunter2@127.0.0.1/crm",
    "postgresql://me:x@hunter2?y@127.0.0.1/crm",
    "postgresql://me:x@hunter2/y@127.0.0.1/crm",
    "postgresql://me@127.0.0.1:1/crm?password=x@hunter2",
    "postgresql://127.0.0.1/crm&password=hunter2",
    "postgresql://127.0.0.1/crm password=hunter2",
    "jdbc:mysql://127.0.0.1/crm?password=hunter2",
    "sqlserver://127.0.0.1;user=me;password=hunter2",
    "oracle://me/hunter2@127.0.0.1",
    "me/hunter2@127.0.0.1:1521/orcl",
    "me:hunter2@127.0.0.1/crm.db",
    "sqlite:///me:hunter2@127.0.0.1/crm",
    "spark://me:hunter2@127.0.0.1:7077",
    "sc://127.0.0.1&token=hunter2",
]


@pytest.mark.parametrize("location", MALFORMED)
def test_a_malformed_location_is_refused_and_not_repeated(location):
    with pytest.raises(UserError, match="URL is not valid"):
        kind_of(location)
    assert "hunter2" not in fit_to_show(location)
    assert local_path(location) is None


@pytest.mark.parametrize(
    ("location", "kind"),
    [
        ("exports", "path"),
        ("D:\\柜台 导出\\2025", "path"),
        ("\\\\server\\share\\exports", "path"),
        ("branch@2025", "path"),
        ("year=2025/compass=1", "path"),
        ("Counter.DB", "database"),
        ("sqlite:///C:\\data\\counter", "database"),
        ("mysql://me@tenant#cluster:p%40ss/w:rd@[::1]:3306/柜台?charset=gbk", "database"),
        ("postgresql:///counter?host=/var/run/postgresql", "database"),
        ("postgresql://me:${PASSWORD}@${HOST}:${PORT}/counter", "database"),
        ("mssql+pyodbc://me:secret@server\\counter/db?driver=ODBC+Driver+18+for+SQL+Server", "database"),
        ("spark://local[2]?parquet=s3a://key:secret@bucket/counter", "spark"),
        ("sc://gateway:15002/;token=secret?database=counter", "spark"),
    ],
)
def test_kinds(location, kind):
    assert kind_of(location) == kind
    assert "secret" not in fit_to_show(location)


def test_a_folder_that_exists_may_have_any_name(tmp_path):
    (folder := tmp_path / "users" / "me@firm" / "密码：重置").mkdir(parents=True)
    assert local_path(str(folder / "new" / "branch")) == folder / "new" / "branch"


@pytest.mark.parametrize(
    ("typed", "saved"),
    [
        ("oracle://me:hunter2@db/?service_name=a.b", "oracle://me:${ANTSEG_PASSWORD}@db/?service_name=a.b"),
        (
            "mysql://me:${MINE}@db/c?ssl_key=k.pem&charset=gbk",
            "mysql://me:${MINE}@db/c?ssl_key=k.pem&charset=gbk",
        ),
        (
            "postgresql://me:x@db/c?sslpassword=hunter2&sslmode=require",
            "postgresql://me:${ANTSEG_PASSWORD}@db/c?sslpassword=${ANTSEG_PASSWORD_2}&sslmode=require",
        ),
        (
            "mssql+pyodbc:///?odbc_connect=DSN%3Dc%3BPWD%3D%7Bx%3Bhunter2%7D%3BUID%3Dme",
            "mssql+pyodbc:///?odbc_connect=DSN=c;PWD=${ANTSEG_PASSWORD};UID=me",
        ),
        ("sc://g/;token=hunter2;use_ssl=true", "sc://g/;token=${ANTSEG_PASSWORD};use_ssl=true"),
        (
            "spark://m:7077?parquet=s3a://id:hunter2@b/c&spark.hadoop.fs.s3a.secret.key=hunter2",
            "spark://m:7077?parquet=s3a://id:${ANTSEG_PASSWORD}@b/c"
            "&spark.hadoop.fs.s3a.secret.key=${ANTSEG_PASSWORD}",
        ),
    ],
)
def test_a_saved_url_keeps_all_but_its_secrets(typed, saved):
    assert fit_to_save(typed) == saved == fit_to_save(saved)
    if "hunter2" in typed:
        assert "hunter2" not in without_secrets_of(typed, f"cannot use {typed}")


def test_saved_paths_hold_from_any_folder():
    assert fit_to_save("exports") == str(Path.cwd() / "exports")
    assert local_path(fit_to_save("100%25.db")) == Path.cwd() / "100%25.db"


@given(st.text("@:/?#%&=; '\"\\密", min_size=1, max_size=4))
def test_any_password_comes_whole_from_the_environment_and_is_never_shown(symbols):
    password = f"hun{symbols}ter2"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SECRET", password)
        location = Settings().locate("postgresql://me:${SECRET}@db/counter")
    assert parse_url(location).password == password
    assert without_secrets_of(location, f"bad {password}") == "bad ***"
    for url in (location, f"postgresql://me:{password}@db/counter"):
        assert "ter2" not in fit_to_show(url)
