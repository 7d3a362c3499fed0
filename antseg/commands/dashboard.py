"""The command that opens the dashboard."""

from typing import Annotated

import typer

from antseg import console
from antseg.commands.options import DEFAULT_HOME, Home
from antseg.help import described
from segmentation.text import Text

app = typer.Typer()

Port = Annotated[
    int, typer.Option(min=1, max=65535, metavar="N"), Text("监听的端口。", "The port to listen on.")
]


@app.command(
    cls=described(
        "打开看板：客群、迁移、客户、回访名单，以及每月的运行。不加 --lang 时跟随各浏览器的语言。",
        "Open the dashboard: segments, movement, customers, call lists, and the monthly run itself. "
        "Without --lang it follows each browser's language.",
        "antseg dashboard --lang zh",
    )
)
def dashboard(
    ctx: typer.Context,
    home: Home = DEFAULT_HOME,
    port: Port = 8501,
    host: Annotated[
        str,
        typer.Option(metavar="ADDRESS"),
        Text(
            "监听的地址。本机以外的地址须先配置登录。",
            "The address to listen on. Any but this computer's own needs sign-in.",
        ),
    ] = "127.0.0.1",
    browser: Annotated[bool, typer.Option(), Text("不自动打开浏览器。", "Do not open a browser.")] = True,
) -> None:
    from dashboards.app.launch import serve

    serve(home, port, ctx.obj, browser, host, ready=announce)


def announce(url: str) -> None:
    console.say(Text(f"看板已启动：{url}（按 Ctrl-C 停止）", f"The dashboard is at {url} (Ctrl-C stops it)."))
