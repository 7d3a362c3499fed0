"""Long work in a process of its own: no click interrupts it, and no fault in it reaches the readers."""

import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any

import streamlit as st

from dashboards.app import parts, signin
from dashboards.app.language import say, tr
from segmentation.text import Text

STARTING = Text("正在启动…", "Starting...")
STOPPED = Text("已停止。已有的运行未被改动。", "Stopped. Earlier runs were not changed.")
DIED = Text(
    "任务意外中止，可能是内存不足。已有的运行未被改动；详情见启动看板的窗口。",
    "The work ended unexpectedly, perhaps for lack of memory. Earlier runs were not changed; "
    "the window that started the dashboard has the details.",
)


class Job:
    """Runs a picklable `call`, giving it `progress` if it takes one.

    However it ends, `files` is then closed and `ended` called, with or without a page to watch.
    """

    def __init__(
        self,
        call: Callable[..., Any],
        first_step: Text = STARTING,
        files: ExitStack | None = None,
        ended: Callable[[Job], None] = lambda job: None,
    ) -> None:
        self.steps: list[Text] = [first_step]
        self.result: Any = None
        self.problems: tuple[Text, ...] = (DIED,)  # until it says otherwise
        self.started = time.monotonic()
        # Not multiprocessing: on Windows that would run the program that started the dashboard again.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "dashboards.app.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        afterwards = ExitStack()
        afterwards.callback(ended, self)
        afterwards.push(files or ExitStack())
        self._listener = threading.Thread(
            target=self._listen, args=[pickle.dumps(call), afterwards], daemon=True
        )
        self._listener.start()

    @property
    def running(self) -> bool:
        return self._listener.is_alive()

    def wait(self) -> None:
        self._listener.join()

    def stop(self) -> None:
        if self.problems:
            self.problems = (STOPPED,)
        self._process.kill()
        self.wait()

    def _listen(self, call: bytes, afterwards: ExitStack) -> None:
        with afterwards, suppress(EOFError, OSError, pickle.UnpicklingError), self._process as process:
            assert process.stdin and process.stdout
            process.stdin.write(call)
            process.stdin.flush()
            while (message := pickle.load(process.stdout))[0] == "step":
                self.steps.append(message[1])
            kind, value = message
            self.result, self.problems = (value, ()) if kind == "result" else (None, value)


def follow(job: Job, key: str) -> bool:
    """Show a job's progress, or why it failed. True once it has a result."""
    if job.running:
        _progress(job, key)
        return False
    if job.problems:
        parts.notice(*job.problems, tone="error")
    return not job.problems


@st.fragment(run_every=0.5)
def _progress(job: Job, key: str) -> None:
    signin.recheck()
    if not job.running:
        st.rerun()
    seconds = time.monotonic() - job.started
    status = st.status(
        tr(f"正在进行，已用 {seconds:.0f} 秒", f"Working, {seconds:.0f} s so far"), expanded=True
    )
    status.text("\n".join(map(say, job.steps[-8:])))
    if status.button(tr("停止", "Stop"), key=f"stop_{key}"):
        job.stop()
        st.rerun()
