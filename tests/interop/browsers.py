"""Starts Chromium, Firefox or WebKit, and sends it the few WebDriver commands that the page's tests need.

Chromium and WebKit come with a WebDriver server. Debian has none for Firefox, which takes the same commands on a
socket of its own, Marionette. Everything listens on the loopback address only.
"""

import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

NAMES = ("chromium", "firefox", "webkit")
LOOPBACK = "127.0.0.1"
SECONDS_TO_WAIT = 300

# By Marionette's name for a command: its method and path in WebDriver.
COMMANDS = {
    "Navigate": ("POST", "url"),
    "ExecuteScript": ("POST", "execute/sync"),
    "PerformActions": ("POST", "actions"),
    "SetTimeouts": ("POST", "timeouts"),
    "SetWindowRect": ("POST", "window/rect"),
    "SwitchToFrame": ("POST", "frame"),
    "TakeScreenshot": ("GET", "screenshot"),
}
# Takes a command and its parameters, and returns its value.
Browser = Callable[[str, dict[str, Any]], Any]


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as server:
        return int(server.getsockname()[1])


@contextmanager
def serving(port: int, home: Path, *command: str | Path) -> Iterator[socket.socket]:
    """Runs a program until the block ends, and gives the first connection to its port."""
    assert shutil.which(command[0]), f"{command[0]} is not on PATH"
    environment = {"PATH": os.environ["PATH"], "HOME": str(home), "LANG": "C.UTF-8"}
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(command, env=environment, stdout=quiet, stderr=quiet, start_new_session=True)
    try:
        deadline = time.monotonic() + SECONDS_TO_WAIT
        while True:
            with suppress(ConnectionRefusedError):
                connection = socket.create_connection((LOOPBACK, port), SECONDS_TO_WAIT)
                break
            assert process.poll() is None and time.monotonic() < deadline, f"{command[0]} did not start"
            time.sleep(0.1)
        with connection:
            yield connection
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGTERM)
        process.wait()


def webdriver(port: int, capabilities: dict[str, Any]) -> Browser:
    def request(method: str, path: str, body: dict[str, Any]) -> Any:
        connection = HTTPConnection(LOOPBACK, port, timeout=SECONDS_TO_WAIT)
        connection.request(method, path, json.dumps(body) if method == "POST" else None)
        response = connection.getresponse()
        value = json.load(response)["value"]
        connection.close()
        assert response.status == 200, value
        return value

    session = request("POST", "/session", {"capabilities": {"alwaysMatch": capabilities}})["sessionId"]
    return lambda command, body: request(COMMANDS[command][0], f"/session/{session}/{COMMANDS[command][1]}", body)


def marionette(connection: socket.socket) -> Browser:
    stream = connection.makefile("rb")

    def receive() -> Any:
        length = b"".join(iter(lambda: stream.read(1) or b":", b":"))
        return json.loads(stream.read(int(length)))

    def send(command: str, body: dict[str, Any]) -> Any:
        message = json.dumps([0, 1, f"WebDriver:{command}", body]).encode()
        connection.sendall(b"%d:%s" % (len(message), message))
        _, _, error, result = receive()
        assert error is None, error
        return result.get("value")

    receive()
    send("NewSession", {})
    return send


@contextmanager
def launched(name: str) -> Iterator[Browser]:
    port = free_port()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        home = Path(directory)
        if name == "firefox":
            (home / "user.js").write_text(f'user_pref("marionette.port", {port});\n')
            with serving(port, home, "firefox-esr", "--headless", "--marionette", "--profile", home) as connection:
                yield marionette(connection)
        elif name == "chromium":
            # Chromium does not start as root, as CI runs it, with its sandbox on.
            flags = ["--headless", "--disable-gpu", f"--user-data-dir={home}", *["--no-sandbox"] * (os.getuid() == 0)]
            with serving(port, home, "chromedriver", f"--port={port}"):
                yield webdriver(port, {"goog:chromeOptions": {"args": flags}})
        else:
            screen = ("xvfb-run", "--auto-servernum", "--server-args=-screen 0 1600x1200x24")
            # Without a graphics card, compositing is most of WebKit's work.
            plain = ("env", "WEBKIT_DISABLE_COMPOSITING_MODE=1", "WEBKIT_DISABLE_DMABUF_RENDERER=1")
            with serving(port, home, *plain, *screen, "WebKitWebDriver", f"--port={port}"):
                yield webdriver(port, {})


@contextmanager
def started(name: str) -> Iterator[Browser]:
    """The window has room for a page of 1440 by 900 pixels. A script may take long, as on a busy machine."""
    with launched(name) as browser:
        browser("SetWindowRect", {"width": 1560, "height": 1120})
        browser("SetTimeouts", {"script": 1000 * SECONDS_TO_WAIT})
        yield browser
