"""Starts kedro-viz as a user would, but on a free port and with no way out of this machine."""

import os
import shlex
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress


def free_port():
    """Chosen here, since the system's own choice may lie above 49151, which kedro-viz refuses."""
    for port in range(20_000, 21_000):
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return port
    raise OSError("no port is free")


def start_up_output(server):
    """What the server prints until it has started, or to the end of its first traceback."""
    printed = ""
    for line in server.stdout:
        ends_traceback = "Traceback" in printed and not line.startswith(" ")
        printed += line
        if "started successfully" in line or ends_traceback:
            break
    return printed


@contextmanager
def viz_server(command, project):
    """The address of the server that a ``kedro viz`` command starts."""
    port = free_port()
    words = [sys.executable, "-m", *shlex.split(command), "--no-browser", f"--port={port}"]
    # kedro-viz asks the internet for its newest version. This proxy refuses every connection.
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{refusing.getsockname()[1]}"
        offline = {"https_proxy": proxy, "http_proxy": proxy, "no_proxy": "127.0.0.1"}
        with subprocess.Popen(
            words,
            cwd=project,
            env=os.environ | offline | {"DO_NOT_TRACK": "1", "PYTHONUNBUFFERED": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            start_new_session=True,
        ) as server:
            try:
                printed = start_up_output(server)
                assert "started successfully" in printed, printed
                yield f"http://127.0.0.1:{port}"
            finally:
                # The server is a child of the command, in the group that was started above.
                if server.poll() is None:
                    os.killpg(server.pid, signal.SIGKILL)
