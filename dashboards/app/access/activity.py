"""The record of who did what in the dashboard."""

from datetime import datetime
from pathlib import Path

import pandas as pd

from dashboards.app import database
from segmentation.text import Language, Text

ACTIONS = {
    "sign_in": Text("登录", "Signed in"),
    "sign_out": Text("退出登录", "Signed out"),
    "unmask": Text("显示姓名", "Unmasked names"),
    "export": Text("下载", "Downloaded"),
    "export_refused": Text("下载被拒绝", "Was refused a download"),
    "mapping": Text("修改对应关系", "Changed the mapping"),
    "run": Text("开始运行", "Started a run"),
    "run_stored": Text("运行完毕", "Run stored"),
    "run_failed": Text("运行失败或被停止", "Run failed or was stopped"),
    "withdraw": Text("撤回运行", "Withdrew runs"),
    "contacts": Text("记录回访", "Recorded calls"),
    "adopt": Text("采用试算", "Adopted a trial"),
    "own": Text("修改附加列、等级、名单或子客群", "Changed columns, tiers, lists or sub-segments"),
    "edit": Text("修改客群", "Edited a segment"),
}
HEADERS = (Text("时间", "Time"), Text("用户", "Who"), Text("操作", "Action"), Text("内容", "What"))
NO_SIGN_IN = Text("本机用户", "This computer's user")


def record(home: Path, who: str, action: str, detail: str = "") -> None:
    """`action` is a key of ACTIONS. What cannot be recorded is not done, so call this first where you can."""
    now = datetime.now().astimezone().isoformat(" ", "seconds")
    database.execute(home, "INSERT INTO activity VALUES (?, ?, ?, ?)", now, who, action, detail)


def entries(home: Path, lang: Language, most: int = -1) -> pd.DataFrame:
    """In words, the newest first."""
    rows = database.read(home, "SELECT * FROM activity ORDER BY rowid DESC LIMIT ?", most)
    worded = [
        (time, who or NO_SIGN_IN(lang), ACTIONS[action](lang), what) for time, who, action, what in rows
    ]
    return pd.DataFrame(worded, columns=[header(lang) for header in HEADERS], dtype=str)
