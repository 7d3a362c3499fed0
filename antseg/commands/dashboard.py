"""The command that opens the dashboard."""

from typing import Annotated

import typer

from antseg import console
from antseg.commands.options import DEFAULT_HOME, Home
from segmentation.text import Language, Text

app = typer.Typer()

Port = Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")]


@app.command()
def dashboard(
    home: Home = DEFAULT_HOME,
    port: Port = 8501,
    lang: Annotated[Language | None, typer.Option(help="Default: each browser's language.")] = None,
    host: Annotated[
        str, typer.Option(help="The address to listen on. Any but this computer's own needs sign-in.")
    ] = "127.0.0.1",
    browser: Annotated[bool, typer.Option(help="Open it in the default browser.")] = True,
) -> None:
    """Open the dashboard: segments, movement, customers, call lists, and the monthly run itself.

    Example: antseg dashboard --lang zh
    """
    from dashboards.app.launch import serve

    console.speak(lang)
    serve(home, port, lang, browser, host, ready=announce)


def announce(url: str) -> None:
    console.say(Text(f"看板已启动：{url}（按 Ctrl-C 停止）", f"The dashboard is at {url} (Ctrl-C stops it)."))
