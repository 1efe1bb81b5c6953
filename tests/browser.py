"""Drives headless Chromium over its DevTools pipe. It opens only files, and no port."""

import base64
import fcntl
import json
import os
import select
import shutil
import subprocess
import tempfile
import time
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

PATIENCE_S = 120
FLAGS = ["--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-quic",
         "--no-first-run", "--disable-background-networking", "--disable-component-update",
         "--disable-sync", "--disable-dev-shm-usage", "--hide-scrollbars",
         "--host-resolver-rules=MAP * ~NOTFOUND"]
KEY_CODES = {"Tab": 9, "Enter": 13, "End": 35, "Home": 36, "ArrowLeft": 37, "ArrowUp": 38,
             "ArrowRight": 39, "ArrowDown": 40}
TWO_FRAMES = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


def find_chromium() -> str:
    program = os.environ.get("CHROMIUM") or shutil.which("chromium")
    if not program:
        raise RuntimeError("these tests need chromium on the PATH, or named in $CHROMIUM")
    return program


def high_pipe() -> list[int]:
    """Both ends lie above the descriptors 3 and 4, on which Chromium expects them."""
    ends = os.pipe()
    moved = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 10) for end in ends]
    for end in ends:
        os.close(end)
    return moved


class Page(ABC):
    """What a test does with a page, in any browser."""

    @abstractmethod
    def value(self, expression: str) -> Any:
        """What an expression comes to, or its promise."""

    @abstractmethod
    def type_key(self, key: str) -> None:
        """Presses and releases it."""

    @abstractmethod
    def point(self, kind: str, x: float, y: float) -> None:
        """As `mouse`, in the window's pixels."""

    def on(self, selector: str, expression: str) -> Any:
        """Evaluates an expression about `it`, the first element that matches."""
        return self.value(f"(it => {expression})(document.querySelector({json.dumps(selector)}))")

    def text(self, selector: str) -> Any:
        return self.on(selector, "it.innerText")

    def rows(self, selector: str) -> Any:
        """The cells of the tables in an element."""
        return self.on(selector, "[...it.querySelectorAll('tbody tr')]"
                                 ".map(row => [...row.cells].map(cell => cell.textContent))")

    def set(self, selector: str, value: str | int) -> None:
        """Changes a control, as a user would."""
        self.on(selector, f"(it.value = {json.dumps(value)}, ['input', 'change']"
                          ".forEach(name => it.dispatchEvent(new Event(name))))")

    def press(self, selector: str, *keys: str) -> None:
        self.on(selector, "it.focus()")
        for key in keys:
            self.type_key(key)

    def mouse(self, kind: str, selector: str, across: float, down: float) -> None:
        """`kind` is Moved, Pressed, Released or Tapped, at these shares of the element's size."""
        box = self.on(selector, "(it.scrollIntoView({block: 'nearest'}),"
                                " it.getBoundingClientRect().toJSON())")
        self.point(kind, box["x"] + across * box["width"], box["y"] + down * box["height"])
        self.value(TWO_FRAMES)

    def colours(self, selector: str) -> Any:
        """How many opaque pixels of each colour, such as #0072b2, a canvas has."""
        return self.on(selector, """{
            const copy = new OffscreenCanvas(it.width, it.height).getContext('2d');
            copy.drawImage(it, 0, 0);
            const pixels = new DataView(copy.getImageData(0, 0, it.width, it.height).data.buffer);
            const counts = new Map();
            for (let at = 0; at < pixels.byteLength; at += 4) {
                const pixel = pixels.getUint32(at);
                const colour = pixel >>> 8;
                if (pixel % 256 === 255) counts.set(colour, (counts.get(colour) || 0) + 1);
            }
            return Object.fromEntries([...counts].map(([colour, count]) =>
                ['#' + colour.toString(16).padStart(6, '0'), count]));
        }""")


class Browser(Page):
    """One tab. `problems` lists the page's script errors, dialogs and requests for other files."""

    def __init__(self) -> None:
        self.profile = tempfile.TemporaryDirectory(prefix="podsim-browser-",
                                                   ignore_cleanup_errors=True)
        (its_in, self.out), (self.replies, its_out) = high_pipe(), high_pipe()
        # Chromium will not start its sandbox as root.
        flags = FLAGS + ["--no-sandbox"] * (os.geteuid() == 0)
        self.process = subprocess.Popen(
            [find_chromium(), *flags, f"--user-data-dir={self.profile.name}", "about:blank"],
            stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
            close_fds=False, preexec_fn=lambda: (os.dup2(its_in, 3), os.dup2(its_out, 4)))
        os.close(its_in)
        os.close(its_out)
        self.unread, self.serial, self.address, self.is_loaded = b"", 0, "", False
        self.session: dict[str, str] = {}
        self.problems: list[Any] = []
        tab = self.send("Target.createTarget", url="about:blank")
        self.session = self.send("Target.attachToTarget", **tab, flatten=True)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.send(f"{domain}.enable")

    def close(self) -> None:
        os.close(self.out)  # at which it leaves
        try:
            self.process.wait(20)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        os.close(self.replies)
        self.profile.cleanup()

    def receive(self) -> Any:
        while b"\0" not in self.unread:
            ready = select.select([self.replies], [], [], PATIENCE_S)[0]
            more = os.read(self.replies, 1 << 20) if ready else b""
            if not more:
                raise RuntimeError("Chromium has stopped answering")
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        self.note(message.get("method"), message.get("params"))
        return message

    def note(self, method: str | None, params: Any) -> None:
        if method == "Page.loadEventFired":
            self.is_loaded = True
        elif method == "Page.javascriptDialogOpening":
            raise AssertionError(f"the page opened a dialog: {params}")
        elif (method in ("Runtime.exceptionThrown", "Runtime.consoleAPICalled")
              or method == "Log.entryAdded" and params["entry"]["level"] == "error"
              or method == "Network.requestWillBeSent"
              and params["request"]["url"] != self.address
              and not params["request"]["url"].startswith("data:")):
            self.problems.append(params)

    def send(self, method: str, **params: Any) -> Any:
        self.serial += 1
        request = {"id": self.serial, "method": method, "params": params, **self.session}
        os.write(self.out, json.dumps(request).encode() + b"\0")
        while (reply := self.receive()).get("id") != self.serial:
            pass
        if "error" in reply:
            raise RuntimeError(f"{method}: {reply['error']}")
        return reply["result"]

    def open(self, path: Path, width: int = 1280, height: int = 900, scale: float = 1) -> float:
        """Returns the seconds until the page is drawn."""
        self.send("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=scale, mobile=False)
        self.problems, self.address, self.is_loaded = [], Path(path).resolve().as_uri(), False
        start = time.monotonic()
        self.send("Page.navigate", url=self.address)
        while not self.is_loaded:
            self.receive()
        self.value(TWO_FRAMES)
        return time.monotonic() - start

    def cpu_s(self) -> dict[int, float]:
        """What each of the browser's processes has used so far."""
        tab, self.session = self.session, {}
        processes = self.send("SystemInfo.getProcessInfo")["processInfo"]
        self.session = tab
        return {it["id"]: it["cpuTime"] for it in processes}

    def value(self, expression: str) -> Any:
        reply = self.send("Runtime.evaluate", expression=expression, returnByValue=True,
                          awaitPromise=True)
        if "exceptionDetails" in reply:
            raise AssertionError(f"{expression}: {reply['result'].get('description')}")
        return reply["result"].get("value")

    def reload(self) -> None:
        self.is_loaded = False
        self.send("Page.reload")
        while not self.is_loaded:
            self.receive()
        self.value(TWO_FRAMES)

    def take_problems(self) -> Any:
        problems, self.problems = self.problems, []
        return problems

    def type_key(self, key: str) -> None:
        for kind in ("keyDown", "keyUp"):
            self.send("Input.dispatchKeyEvent", type=kind, key=key,
                      windowsVirtualKeyCode=KEY_CODES.get(key, 0),
                      text="\r" if key == "Enter" and kind == "keyDown" else "")

    def point(self, kind: str, x: float, y: float) -> None:
        if kind == "Tapped":
            self.send("Input.dispatchTouchEvent", type="touchStart", touchPoints=[{"x": x, "y": y}])
            self.send("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])
        else:
            self.send("Input.dispatchMouseEvent", type=f"mouse{kind}", clickCount=1, x=x, y=y,
                      button="none" if kind == "Moved" else "left")

    def screenshot(self, last: str = "body") -> bytes:
        """A PNG of the page, down to the end of an element."""
        width, height = self.on(last, "[innerWidth, scrollY + it.getBoundingClientRect().bottom]")
        clip = {"x": 0, "y": 0, "width": width, "height": height + 12, "scale": 1}
        reply = self.send("Page.captureScreenshot", clip=clip, captureBeyondViewport=True)
        return base64.b64decode(reply["data"])
