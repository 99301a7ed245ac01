"""Starts kedro-viz as a user would, but on a free port and with no way out of this machine."""

import os
import shlex
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def viz_server(command, project):
    """The address of the server that a ``kedro viz`` command starts."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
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
                printed = ""
                for line in server.stdout:
                    printed += line
                    if "started successfully" in line or "Traceback" in line:
                        break
                assert "started successfully" in printed, printed
                yield f"http://127.0.0.1:{port}"
            finally:
                # The server is a child of the command, in the group that was started above.
                if server.poll() is None:
                    os.killpg(server.pid, signal.SIGKILL)
