"""Who gets in, what each may see, and when the server refuses to start."""

import io
import re
import socket
import subprocess
import sys
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pandas as pd
import pytest
from starlette.datastructures import Headers
from starlette.testclient import TestClient

from dashboards.app.access import activity, sessions
from dashboards.app.guard import Guard
from dashboards.app.routes import Routes
from dashboards.app.site import open_site
from etl.settings import load_settings
from segmentation.text import UserError
from tests.dashboards.app.accounts import ANALYST, CLIENT_SECRET, COLLEAGUE, VIEWER, allow, write_secrets
from tests.dashboards.app.screen import Screen

pytestmark = pytest.mark.large  # the pages need stored months


def contents(path):
    if path.suffix == ".csv":
        return path.read_text(encoding="utf-8")

    def unpacked(file):
        with zipfile.ZipFile(file) as archive:
            return " ".join(
                unpacked(archive.open(name)) if name.endswith(".xlsx") else archive.read(name).decode()
                for name in archive.namelist()
                if "styles" not in name and "theme" not in name  # their colours look like customer numbers
            )

    return unpacked(path)


@pytest.mark.parametrize(
    ("user", "words"),
    [("", "Sign in with your company account"), ("stranger@example.com", "not on the list")],
)
def test_nobody_else_sees_anything(own_home, user, words):
    allow(own_home, ANALYST)
    screen = Screen(own_home, "customers", user=user)
    assert words in screen.text
    assert not (screen.pages or screen.tables or screen.metrics or screen.app.selectbox or screen.downloads)


def test_a_user_taken_off_the_list_is_out_at_the_next_click(own_home):
    allow(own_home, ANALYST)
    screen = Screen(own_home, user="Analyst@Example.com")
    assert screen.metrics
    allow(own_home)
    assert not screen.run().metrics


@pytest.mark.parametrize(
    ("typo", "where"),
    [
        ('brunch = "North"', "dashboard.users.1.brunch"),
        ('role = "analist"', "dashboard.users.1.role"),
        ('branch = "North', "line 6"),
        ('[branch = "North"', "line 6"),
        ('[[dashboard.users]]\nemail = "Viewer@example.com"', "each email once"),
    ],
)
def test_a_typo_shuts_out_only_its_own_user_and_analysts_are_told_where(own_home, typo, where, caplog):
    (own_home / "settings.toml").write_text(
        '[[dashboard.users]]\nemail = "analyst@example.com"\nrole = "analyst"\n'
        f'[[dashboard.users]]\nemail = "viewer@example.com"\n{typo}\n'
        '[[dashboard.users]]\nemail = "other@example.com"\n'
    )
    analyst, viewer, other = (
        Screen(own_home, user=f"{name}@example.com") for name in ("analyst", "viewer", "other")
    )
    assert [bool(screen.metrics) for screen in (analyst, viewer, other)] == [True, False, True]
    assert where in analyst.notices("attention")[0]
    assert where in caplog.text
    assert "Tell the administrator" in viewer.text
    assert where not in viewer.text + other.text


def test_a_download_has_the_rights_of_whoever_asks_as_they_are_then(own_home, book):
    def listed(screen):
        answer = screen.post(order)
        if answer.status_code != 200:
            return answer.text
        rows = pd.read_csv(io.BytesIO(answer.content))
        return len(rows), rows["Name"].str.startswith("Zsecret").all()

    branch = book["yyb"].iloc[0]
    allow(own_home, VIEWER)
    viewer = Screen(own_home, "customers", user=VIEWER["email"]).set(names=True)
    order = viewer.downloads["customers_csv"]
    assert listed(viewer) == (len(book), True)
    assert listed(Screen(own_home, user="")) == "Sign in with your company account."
    assert viewer.post('{"kind": "activity", "lang": "en"}').status_code == 403
    assert viewer.post('{"kind": "settings", "lang": "en"}').status_code == 400
    allow(own_home, VIEWER | {"branch": branch})
    assert listed(viewer) == ((book["yyb"] == branch).sum(), True)
    allow(own_home, VIEWER | {"names": False})
    assert listed(viewer) == (len(book), False)
    allow(own_home)
    assert "not on the list" in listed(viewer)


@pytest.mark.parametrize("ending", ["signing out", "a new secret", "thirty days"])
def test_a_sign_in_ends_for_every_tab_and_every_copy_of_the_cookie(own_home, ending, monkeypatch):
    allow(own_home, ANALYST)
    screen = Screen(own_home, user=ANALYST["email"])
    order, token = screen.downloads["workbook"], screen.cookies[sessions.COOKIE]
    assert token.encode() not in (own_home / "dashboard.db").read_bytes()
    if ending == "signing out":
        sessions.end_all(screen.site, ANALYST["email"].upper())
    elif ending == "a new secret":
        write_secrets(own_home)
    else:
        monkeypatch.setattr(sessions, "time", SimpleNamespace(time=lambda: time.time() + sessions.LIFETIME))
    assert not screen.run().metrics
    assert screen.post(order).status_code == 403
    upload = TestClient(Routes(None, screen.site), cookies=screen.cookies).put("/_stcore/upload_file/a/b")
    assert upload.status_code == 403


def test_a_tab_keeps_nothing_for_the_next_person(own_home):
    allow(own_home, ANALYST, COLLEAGUE)
    screen = Screen(own_home, "customers", user=ANALYST["email"]).state(scored="their own file")
    screen.cookies[sessions.COOKIE] = sessions.begin(screen.site, COLLEAGUE["email"])
    assert "scored" not in screen.run().app.session_state


def test_an_analyst_reads_who_unmasked_and_exported_what(own_home, tmp_path):
    allow(own_home, ANALYST, VIEWER)
    Screen(own_home, "calls", user=VIEWER["email"]).set(names=True).run().save("calls_csv", tmp_path)
    analyst = Screen(own_home, "data", user=ANALYST["email"]).tab("Activity")
    assert [(row["Who"], row["Action"], row["What"]) for row in analyst.tables[0]] == [
        (VIEWER["email"], "Downloaded", "calls-2025-12-names.csv"),
        (VIEWER["email"], "Unmasked names", ""),
    ]
    assert len(pd.read_csv(analyst.save("activity_csv", tmp_path))) == 2


def test_the_record_loses_nothing_when_many_write_at_once(tmp_path):
    with ThreadPoolExecutor(8) as writers:
        list(writers.map(lambda n: activity.record(tmp_path, "", "export", str(n)), range(40)))
    assert sorted(map(int, activity.entries(tmp_path, "en")["What"])) == list(range(40))


def test_a_branchs_viewer_gets_that_branch_alone_on_every_page_and_in_every_download(
    own_home, book, tmp_path
):
    branch, other = book["yyb"].value_counts().index[[1, 0]]
    inside = book["yyb"] == branch
    forbidden = {*book.loc[~inside, "khh"], *book.loc[~inside, "khjl"], *book.loc[~inside, "yyb"], "Zsecret"}
    forbidden |= {f"{book[column].sum():{form}}" for column in ("jjgx", "zczz2") for form in (",.2f", ".2f")}
    leak = re.compile(
        "|".join(rf"(?<![\w.]){re.escape(word)}(?!\d)" for word in forbidden - {"", "Zsecret"}) + "|Zsecret"
    )
    allow(own_home, ANALYST, {"email": "viewer@example.com", "branch": branch})

    analyst = Screen(own_home, user=ANALYST["email"]).set(names=True)
    viewer = Screen(own_home, user="viewer@example.com", branch=other)
    assert viewer.notices("error") == [
        f"Branch '{other}' has no customers in this month. Choose from: {branch}."
    ]
    viewer.set(branch=[])
    assert viewer.metrics["Customers"] == str((inside & ~book["closed"]).sum())
    assert not viewer.app.sidebar.toggle
    downloads = 0
    for page in ("overview", "month", "segments", "movement", "customers", "calls"):
        # This also fills the caches.
        assert leak.search(analyst.open(page).everything) or page in ("month", "movement")
        viewer.open(page).state(names=True)
        for label in [tab.label for tab in viewer.app.tabs] or [None]:
            if label:
                viewer.tab(label)
            assert not leak.findall(viewer.everything)
            for key in viewer.downloads:
                assert not leak.findall(contents(viewer.save(key, tmp_path))), key
                downloads += 1
    assert downloads >= 8

    viewer.open("customers").tab("Find customers")
    assert not viewer.state(customer=book.loc[~inside, "khh"].iloc[0]).charts
    assert viewer.state(customer=book.loc[inside, "khh"].iloc[0]).charts
    for page in ("data", "method"):
        assert "limited to one branch" in viewer.open(page).text
        assert not (viewer.tables or viewer.charts or viewer.app.tabs)


def test_a_viewer_of_an_unknown_branch_sees_nobody(own_home):
    allow(own_home, {"email": "viewer@example.com", "branch": "misspelt"})
    assert "No customers match" in Screen(own_home, user="viewer@example.com").text


def test_a_viewer_can_change_nothing(own_home):
    allow(own_home, {"email": "viewer@example.com", "names": True})
    screen = Screen(own_home, "segments", user="viewer@example.com")
    assert not screen.app.main.toggle
    assert [tab.label for tab in screen.open("data").app.tabs] == ["Reconciliation", "Runs"]
    assert not screen.tab("Run a month").app.file_uploader
    assert "Zsecret" in screen.open("customers").set(names=True).text


@pytest.mark.parametrize(
    "users",
    [
        [ANALYST | {"branch": "North"}],
        [{"email": "viewer@example.com", "branch": " "}],
        [{"email": "viewer@example.com", "brunch": "North"}],
        [{"email": "viewer"}],
        [ANALYST, {"email": "ANALYST@example.com"}],
    ],
)
def test_a_doubtful_list_of_users_is_refused(tmp_path, users):
    with pytest.raises(UserError, match="dashboard"):
        allow(tmp_path, *users)
    assert not load_settings(tmp_path).dashboard.users


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "localhost.example.com"])
def test_no_other_address_is_served_without_sign_in(tmp_path, host):
    with pytest.raises(UserError, match=r"(?s)needs sign-in.*\[auth\].*dashboard\.users"):
        open_site(tmp_path, host, None)


def test_the_command_gives_that_refusal_in_the_chosen_language(antseg, tmp_path, monkeypatch):
    monkeypatch.setenv("ANTSEG_LANG", "en")  # so that it is put back afterwards
    monkeypatch.setattr("dashboards.app.launch._check_port", lambda *_: pytest.fail("it was about to listen"))
    result = antseg("dashboard", "--home", tmp_path, "--host", "0.0.0.0", "--lang", "zh")
    assert result.code == 1
    assert "必须先配置登录" in result.err


@pytest.mark.parametrize(
    ("users", "auth", "words"),
    [
        ([], {}, "List the users"),
        ([ANALYST], None, "For OIDC sign-in"),
        ([ANALYST], {"client_id": ""}, "client_id"),
        ([ANALYST], {"cookie_secret": "changeme"}, "at least 32"),
        ([ANALYST], {"cookie_secret": "at least 32 random characters; see below"}, "manual's example"),
        ([ANALYST], {"cookie_secret": "ab" * 32}, "at least 32"),
        ([ANALYST], {"redirect_uri": "antseg.example.com"}, "followed by /oauth2callback"),
        ([ANALYST], {"client_secret": f'{CLIENT_SECRET}" oops'}, "cannot be read"),
    ],
)
@pytest.mark.parametrize("host", ["127.0.0.1", "0.0.0.0"])
def test_half_a_sign_in_is_refused_on_any_address(tmp_path, users, auth, words, host):
    allow(tmp_path, *users)
    if auth is not None:
        write_secrets(tmp_path, **auth)
    with pytest.raises(UserError, match=words) as refusal:
        open_site(tmp_path, host, None)
    assert CLIENT_SECRET not in str(refusal.value)


def test_a_whole_sign_in_opens_the_site_at_its_public_address(tmp_path):
    allow(tmp_path, ANALYST)
    write_secrets(tmp_path, redirect_uri="https://Antseg.example.com:443/oauth2callback")
    assert open_site(tmp_path, "0.0.0.0", None).origin == "https://antseg.example.com"


@pytest.mark.parametrize(
    ("public", "host", "origin", "admitted"),
    [
        (None, "127.0.0.1:8501", None, True),
        (None, "localhost:8501", "http://localhost:8501", True),
        (None, "[::1]:8501", "http://[::1]:8501", True),
        (None, "localhost:8501", "http://localhost:3000", False),
        (None, "localhost:8501", "null", False),
        (None, "other.example.com", "http://other.example.com", False),
        (None, "[", None, False),
        ("https://antseg.example.com", "antseg.example.com", "https://antseg.example.com", True),
        ("https://antseg.example.com", "127.0.0.1:8501", "https://antseg.example.com", True),
        ("https://antseg.example.com", "antseg.example.com", "https://other.example.com", False),
        ("https://antseg.example.com", "other.example.com", None, False),
    ],
)
def test_only_our_own_names_and_pages_are_answered(public, host, origin, admitted):
    headers = Headers({"host": host} | ({"origin": origin} if origin else {}))
    assert Guard(None, public).admits(headers) == admitted


def test_a_busy_port_is_explained(antseg, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = antseg("dashboard", "--home", tmp_path, "--port", taken.getsockname()[1])
    assert result.code == 1
    assert "choose another port with --port" in result.err


@pytest.mark.parametrize(
    ("modules", "absent"),
    [
        ("dashboards.app.launch, dashboards.app.main", {"sklearn", "numba", "scipy", "duckdb", "openpyxl"}),
        ("dashboards.charts.overview, dashboards.charts.method, dashboards.charts.segments", {"streamlit"}),
    ],
)
def test_the_start_loads_nothing_heavy(modules, absent):
    code = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not absent & set(loaded.split())
