"""The other end of a Job: reads one call from its parent, and sends back its steps and its outcome."""

import inspect
import os
import pickle
import sys

from segmentation.text import UserError


def work() -> None:
    channel = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints goes to the server's log, not into the channel

    def send(kind: str, value: object) -> None:
        pickle.dump((kind, value), channel)
        channel.flush()

    call = pickle.load(sys.stdin.buffer)
    reports = "progress" in inspect.signature(call).parameters
    try:
        send("result", call(progress=lambda step: send("step", step)) if reports else call())
    except UserError as error:
        send("problems", error.problems)
    except KeyboardInterrupt:  # the server was stopped from its terminal
        sys.exit(1)


if __name__ == "__main__":
    work()
