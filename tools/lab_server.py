"""Run `collisionlab lab` on loopback for a check, apart from the user's own Jupyter settings."""

import json
import os
import socket
import subprocess
import tempfile
import time
import urllib.error
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

START_SECONDS = 600  # a cold start compiles every kernel
OFFLINE = {
    "ServerApp": {"ip": "127.0.0.1"},
    "LabApp": {
        "expose_app_in_browser": True,
        "news_url": None,
        "extension_manager": "readonly",
        "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
    },
}
SETTINGS = {
    "docmanager-extension/plugin": {"autosave": False},  # so that a save comes only from a key
    "notebook-extension/tracker": {"windowingMode": "none"},  # render cells that are out of sight too
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
}


@dataclass(frozen=True)
class Server:
    url: str
    token: str

    def status(self, path: str, token: str | None = None) -> int:
        """The HTTP status that the server gives a request for `path`."""
        headers = {"Authorization": f"token {token}"} if token else {}
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with direct.open(urllib.request.Request(self.url + path, headers=headers), timeout=30) as reply:
                return reply.status
        except urllib.error.HTTPError as refusal:
            with refusal:
                return refusal.code


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _wait_for_server(process: subprocess.Popen, home: Path) -> Server:
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        for record in home.glob("JUPYTER_RUNTIME_DIR/jpserver-*.json"):
            with suppress(OSError, ValueError):  # not yet listening, or the record is half written
                about = json.loads(record.read_text())
                server = Server(about["url"], about["token"])
                server.status("api")
                return server
        time.sleep(0.2)
    raise RuntimeError(f"JupyterLab did not start:\n{(home / 'log').read_text(errors='replace')}")


@contextmanager
def running_lab(command: Sequence[str | Path], folder: Path, *options: str) -> Iterator[Server]:
    """Start `<command> lab <folder>`, which picks its own token, and stop it afterwards."""
    with tempfile.TemporaryDirectory() as scratch, open(Path(scratch, "log"), "wb") as log:
        home = Path(scratch)
        environment = {name: value for name, value in os.environ.items() if not name.startswith("JUPYTER")}
        for name in ("RUNTIME", "CONFIG", "DATA"):
            environment[f"JUPYTER_{name}_DIR"] = str(home / f"JUPYTER_{name}_DIR")
        for name in ("JUPYTERLAB_SETTINGS_DIR", "JUPYTERLAB_WORKSPACES_DIR", "IPYTHONDIR"):
            environment[name] = str(home / name)
        (home / "JUPYTER_CONFIG_DIR").mkdir()
        (home / "JUPYTER_CONFIG_DIR" / "jupyter_lab_config.json").write_text(json.dumps(OFFLINE))
        for name, values in SETTINGS.items():
            file = home / "JUPYTERLAB_SETTINGS_DIR" / "@jupyterlab" / f"{name}.jupyterlab-settings"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(json.dumps(values))

        arguments = [*command, "lab", folder, "--no-browser", f"--port={_free_port()}", *options]
        process = subprocess.Popen(
            arguments, cwd=home, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )
        try:
            yield _wait_for_server(process, home)
        finally:
            process.terminate()
            try:
                process.wait(30)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
