"""Who gets in, what each may see, and when the server refuses to start."""

import re
import socket
import subprocess
import sys
import zipfile

import pytest
from starlette.datastructures import Headers

from dashboards.app.guard import Guard
from dashboards.app.site import open_site
from etl.settings import load_settings, update_settings
from segmentation.text import UserError
from tests.dashboards.app.provider import CLIENT_SECRET, write_secrets
from tests.dashboards.app.screen import Screen

ANALYST = {"email": "analyst@example.com", "role": "analyst"}


def allow(home, *users):
    update_settings(home, {"dashboard": {"users": list(users)}})


def claims(email, **more):
    return {"is_logged_in": True, "email": email, "email_verified": True} | more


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
    [
        ({"is_logged_in": False}, "Sign in with your company account"),
        ({"email": ANALYST["email"]}, "Sign in with your company account"),
        (claims("stranger@example.com"), "not on the list"),
        (claims(ANALYST["email"], email_verified=False), "no verified email"),
        (claims(None), "no verified email"),
    ],
)
def test_nobody_else_sees_anything(own_home, user, words):
    allow(own_home, ANALYST)
    screen = Screen(own_home, "customers", user=user)
    assert words in screen.text
    assert not (screen.pages or screen.tables or screen.metrics or screen.app.selectbox or screen.downloads)


def test_a_user_taken_off_the_list_is_out_at_the_next_click(own_home):
    allow(own_home, ANALYST)
    screen = Screen(own_home, user=claims("Analyst@Example.com"))
    assert screen.metrics
    allow(own_home)
    assert not screen.run().metrics
    (own_home / "settings.toml").write_text("[dashboard")
    assert "Tell the administrator" in screen.run().text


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

    analyst = Screen(own_home, user=claims(ANALYST["email"])).set(names=True)
    viewer = Screen(own_home, user=claims("viewer@example.com"), branch=other)
    assert viewer.metrics["Customers"] == str(inside.sum())
    assert not viewer.app.sidebar.toggle
    downloads = 0
    for page in ("overview", "segments", "movement", "customers", "calls"):
        assert leak.search(analyst.open(page).everything) or page == "movement"  # and fills the caches
        viewer.open(page).state(branch=[other], names=True)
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
    assert "No customers match" in Screen(own_home, user=claims("viewer@example.com")).text


def test_a_viewer_can_change_nothing(own_home):
    allow(own_home, {"email": "viewer@example.com", "names": True})
    screen = Screen(own_home, "segments", user=claims("viewer@example.com"))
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
    write_secrets(tmp_path, redirect_uri="https://Antseg.example.com/oauth2callback")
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
