"""A real ipykernel in its own process, driven the way a notebook front end drives it."""

import ast
import os
import re
import sys
import time
from dataclasses import dataclass, field

from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpec

PATIENCE = 120
_COLOURS = re.compile(r"\x1b\[[0-9;]*m")


@dataclass
class Cell:
    """What one execution left behind."""

    status: str = ""
    stdout: str = ""
    stderr: str = ""
    result: str | None = None  # text/plain of the last expression
    displays: list = field(default_factory=list)  # MIME bundles, the last expression's included
    error: str | None = None  # "Name: message"
    traceback: str = ""
    pages: str = ""  # what `?` showed
    messages: list = field(default_factory=list)  # everything on IOPub, as it came

    @property
    def text(self):
        """All that a reader would see as plain text."""
        shown = (bundle.get("text/plain", "") for bundle in self.displays)
        return "\n".join(filter(None, [self.stdout, self.stderr, *shown, self.traceback]))


class Kernel:
    """`with Kernel(env={...}) as kernel:`. A variable whose value is None is removed."""

    def __init__(self, env=None, cwd=None, arguments=()):
        # Whatever an earlier test selected in this process is none of the kernel's business.
        unselected = {"ONEAPI_DEVICE_SELECTOR": None, "SYCL_WIDGETS_SELECTION": None}
        environment = {**os.environ, **unselected, **(env or {})}
        launch = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        self.manager = KernelManager()
        self.manager._kernel_spec = KernelSpec(
            argv=[*launch, "--HistoryManager.enabled=False", *arguments], language="python"
        )
        self.manager.start_kernel(
            env={name: str(value) for name, value in environment.items() if value is not None},
            cwd=cwd,
        )
        self.client = self.manager.client()
        self.client.start_channels()
        self.client.wait_for_ready(timeout=PATIENCE)
        self._unread = {"iopub": [], "shell": [], "control": []}

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()

    def close(self):
        self.client.stop_channels()
        self.manager.shutdown_kernel(now=True)

    def execute(self, code, timeout=PATIENCE):
        """Run a cell, whether it succeeds or not."""
        return self.finish(self.start(code), timeout)

    def run(self, code, timeout=PATIENCE):
        """Run a cell that must succeed."""
        cell = self.execute(code, timeout)
        assert cell.status == "ok", cell.text
        return cell

    def value(self, expression):
        """The value of an expression whose repr is a Python literal."""
        return ast.literal_eval(self.run(f"print(repr({expression}))").stdout)

    def start(self, code, subshell=None):
        """Send a cell without waiting. `finish` takes what this returns."""
        content = {"code": code, "silent": False, "allow_stdin": False, "stop_on_error": False}
        return self.send("execute_request", {**content, "store_history": True}, subshell)

    def send(self, kind, content, subshell=None):
        """Send any message on the shell channel, and return its id."""
        message = self.client.session.msg(kind, content)
        if subshell:
            message["header"]["subshell_id"] = subshell
        self.client.shell_channel.send(message)
        return message["header"]["msg_id"]

    def wait_for_output(self, request, text, timeout=PATIENCE):
        """Wait until a started cell has printed some text."""
        seen = []
        while not seen or text not in seen[-1]["content"].get("text", ""):
            seen.append(self._next("iopub", request, timeout))
        self._unread["iopub"][:0] = seen

    def wait_until_idle(self, request, timeout=PATIENCE):
        """All that a request sent to IOPub."""
        messages = []
        while not messages or messages[-1]["content"].get("execution_state") != "idle":
            messages.append(self._next("iopub", request, timeout))
        return messages

    def finish(self, request, timeout=PATIENCE):
        cell = Cell(messages=self.wait_until_idle(request, timeout))
        for message in cell.messages:
            kind, content = message["msg_type"], message["content"]
            if kind == "stream":
                setattr(cell, content["name"], getattr(cell, content["name"]) + content["text"])
            elif kind == "error":
                cell.traceback += _COLOURS.sub("", "\n".join(content["traceback"]))
            elif kind in ("display_data", "execute_result"):
                cell.displays.append(content["data"])
            if kind == "execute_result":
                cell.result = content["data"].get("text/plain")
        reply = self._next("shell", request, timeout)["content"]
        cell.status = reply["status"]
        if "ename" in reply:
            cell.error = f"{reply['ename']}: {reply['evalue']}"
        pages = (page["data"]["text/plain"] for page in reply.get("payload", []) if "data" in page)
        cell.pages = _COLOURS.sub("", "".join(pages))
        return cell

    def interrupt(self):
        self.manager.interrupt_kernel()

    def interrupted(self, before, code, delay):
        """Run both in one cell, which must end by an interrupt that long after `code` starts."""
        request = self.start(f"{before}\nprint('started', flush=True)\n{code}")
        self.wait_for_output(request, "started")
        time.sleep(delay)
        self.interrupt()
        cell = self.finish(request, timeout=20)
        assert cell.error.startswith("KeyboardInterrupt"), cell.text
        return cell

    def complete(self, code, after=""):
        """Each way that Tab would continue `code`, as the whole text up to the cursor."""
        request = self.client.complete(code + after, len(code))
        reply = self._next("shell", request, PATIENCE)["content"]
        return [code[: reply["cursor_start"]] + match for match in reply["matches"]]

    def new_subshell(self):
        message = self.client.session.msg("create_subshell_request", {})
        self.client.control_channel.send(message)
        reply = self._next("control", message["header"]["msg_id"], PATIENCE)
        return reply["content"]["subshell_id"]

    def _next(self, channel, request, timeout):
        unread = self._unread[channel]
        while True:
            for position, message in enumerate(unread):
                if message["parent_header"].get("msg_id") == request:
                    return unread.pop(position)
            unread.append(getattr(self.client, f"get_{channel}_msg")(timeout=timeout))
