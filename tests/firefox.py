"""Drives headless Firefox by Marionette, on a loopback port that Firefox chooses."""

import base64
import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from browser import PATIENCE_S, TWO_FRAMES, Page

PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True, "ui.useOverlayScrollbars": 1,
               "network.captive-portal-service.enabled": False, "browser.newtabpage.enabled": False,
               "network.connectivity-service.enabled": False,
               "dom.ipc.processPrelaunch.enabled": False}
KEYS = {"Tab": "\ue004", "Enter": "\ue006", "End": "\ue010", "Home": "\ue011",
        "ArrowLeft": "\ue012", "ArrowUp": "\ue013", "ArrowRight": "\ue014", "ArrowDown": "\ue015"}
# Marionette reports no errors of a page, so a copy of the page notes its own.
LISTENER = """<script>
    window.problems = [];
    for (const name of ['error', 'securitypolicyviolation'])
        addEventListener(name, event => problems.push(event.message || event.blockedURI));
    document.currentScript.remove();
</script></head>"""


class Firefox(Page):
    def __init__(self) -> None:
        program = (os.environ.get("FIREFOX") or shutil.which("firefox-esr")
                   or shutil.which("firefox"))
        if not program:
            raise RuntimeError("these tests need firefox-esr on the PATH, or named in $FIREFOX")
        self.profile = tempfile.TemporaryDirectory(prefix="podsim-firefox-",
                                                   ignore_cleanup_errors=True)
        self.folder = Path(self.profile.name)
        (self.folder / "user.js").write_text("".join(
            f"user_pref({json.dumps(key)}, {json.dumps(value)});\n"
            for key, value in PREFERENCES.items()), encoding="utf-8")
        self.process = subprocess.Popen(
            [program, "--headless", "--marionette", "--no-remote", "--profile", self.folder],
            stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
            env={**os.environ, "HOME": self.profile.name})
        self.serial = 0
        try:
            self.socket = socket.create_connection(("127.0.0.1", self.await_port()), PATIENCE_S)
            self.stream = self.socket.makefile("rb")
            self.receive()  # its greeting
            self.send("WebDriver:NewSession")
        except BaseException:
            self.process.kill()
            raise

    def await_port(self) -> int:
        file, deadline = self.folder / "MarionetteActivePort", time.monotonic() + PATIENCE_S
        while not (file.exists() and file.stat().st_size > 0):
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError("Firefox did not start")
            time.sleep(0.05)
        return int(file.read_text(encoding="utf-8"))

    def close(self) -> None:
        self.process.terminate()
        self.process.wait()
        self.stream.close()
        self.socket.close()
        self.profile.cleanup()

    def receive(self) -> Any:
        length = b""
        while (digit := self.stream.read(1)) != b":":
            if not digit:
                raise RuntimeError("Firefox has stopped answering")
            length += digit
        return json.loads(self.stream.read(int(length)))

    def send(self, command: str, **params: Any) -> Any:
        self.serial += 1
        text = json.dumps([0, self.serial, command, params]).encode()
        self.socket.sendall(b"%d:%s" % (len(text), text))
        _, _, error, result = self.receive()
        if error:
            raise AssertionError(f"{command} {params}: {error['message']}")
        return result

    def open(self, path: Path, width: int = 1280, height: int = 900) -> None:
        frame = self.value("[outerWidth - innerWidth, outerHeight - innerHeight]")
        self.send("WebDriver:SetWindowRect", width=width + frame[0], height=height + frame[1])
        copy = self.folder / f"{self.serial}.html"
        copy.write_bytes(Path(path).read_bytes().replace(b"</head>", LISTENER.encode(), 1))
        self.send("WebDriver:Navigate", url=copy.as_uri())
        self.value(TWO_FRAMES)

    def reload(self) -> None:
        self.send("WebDriver:Refresh")
        self.value(TWO_FRAMES)

    def take_problems(self) -> Any:
        return self.value("(window.problems || []).splice(0)")

    def value(self, expression: str) -> Any:
        return self.send("WebDriver:ExecuteScript", script=f"return ({expression})")["value"]

    def perform(self, device: str, actions: list[Any]) -> None:
        self.send("WebDriver:PerformActions",
                  actions=[{"type": device, "id": device, "actions": actions}])

    def type_key(self, key: str) -> None:
        strokes = [{"type": kind, "value": KEYS.get(key, key)} for kind in ("keyDown", "keyUp")]
        self.perform("key", strokes)

    def point(self, kind: str, x: float, y: float) -> None:
        actions: list[Any] = [{"type": "pointerMove", "x": round(x), "y": round(y)}]
        names = {"Pressed": ["Down"], "Released": ["Up"], "Tapped": ["Down", "Up"]}.get(kind, [])
        actions += [{"type": f"pointer{name}", "button": 0} for name in names]
        self.perform("pointer", actions)

    def screenshot(self) -> bytes:
        return base64.b64decode(self.send("WebDriver:TakeScreenshot", full=True)["value"])
