"""A notebook open in Chromium, in JupyterLab or in Notebook 7."""

import ast
import shutil
import uuid
from contextlib import contextmanager

import nbformat
from playwright.sync_api import expect, sync_playwright

FRONT_ENDS = {
    "lab": "lab/workspaces/{name}/tree/{name}.ipynb",
    "notebook": "notebooks/{name}.ipynb",
}
PATIENCE_MS = 60_000

_PANEL = "window.jupyterapp.shell.currentWidget"


def find_chromium():
    return shutil.which("chromium") or shutil.which("chromium-browser")


@contextmanager
def chromium():
    expect.set_options(timeout=PATIENCE_MS / 3)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        yield browser
        browser.close()


class Notebook:
    """`problems` gathers console errors, and `foreign_requests` those that leave the server."""

    def __init__(self, browser, server, front_end, kernel, cells=(), **options):
        name = uuid.uuid4().hex[:8]
        self.path = server.root / f"{name}.ipynb"
        code = [nbformat.v4.new_code_cell(source) for source in cells or [""]]
        metadata = {"kernelspec": {"name": kernel, "display_name": kernel}}
        nbformat.write(nbformat.v4.new_notebook(cells=code, metadata=metadata), self.path)

        options = {"viewport": {"width": 1400, "height": 1300}, **options}
        self.page = browser.new_page(permissions=["clipboard-read", "clipboard-write"], **options)
        self.page.set_default_timeout(PATIENCE_MS)
        self.problems, self.foreign_requests = [], []
        self.page.on("pageerror", lambda error: self.problems.append(str(error)))
        self.page.on("console", self._note_message)
        self.page.on("request", lambda request: self._note_request(request.url, server.url))
        self.url = server.url + FRONT_ENDS[front_end].format(name=name) + f"?token={server.token}"
        self.load()

    def _note_message(self, message):
        if message.type == "error":
            self.problems.append(f"{message.text} ({message.location['url']})")

    def _note_request(self, url, home):
        if not url.startswith((home, "blob:", "data:")):
            self.foreign_requests.append(url)

    def load(self):
        self.page.goto(self.url)
        self._wait_for_kernel()
        if self.page.locator("#jp-left-stack").is_visible():
            self.command("application:toggle-left-area")

    def _wait_for_kernel(self):
        kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
        self.page.wait_for_function(f"{kernel}?.connectionStatus === 'connected'")
        self.page.evaluate(f"{kernel}.info.then(() => {{}})")

    def wait_for_comm_subshells(self):
        comms = f"[...{_PANEL}.sessionContext.session.kernel._comms.values()]"
        self.page.wait_for_function(f"{comms}.some(comm => comm.subshellId)")
        self.page.wait_for_function(f"{comms}.every(comm => comm.subshellId)")

    def restart_kernel(self):
        self.page.evaluate(f"{_PANEL}.sessionContext.restartKernel()")
        self._wait_for_kernel()

    def shut_down_kernel(self):
        self.page.evaluate(f"{_PANEL}.sessionContext.shutdown()")

    def close(self):
        self.shut_down_kernel()
        self.page.context.close()

    def start_over(self, kernel, subshells="disabled"):
        """An empty notebook on a new kernel, which is quicker than a new page."""
        self.page.evaluate(
            "mode => window.jupyterapp.serviceManager.kernels.commsOverSubshells = mode", subshells
        )
        self.command("notebook:select-all")
        self.command("notebook:delete-cell")
        self.page.evaluate(
            f"name => {_PANEL}.sessionContext.changeKernel({{name}}).then(() => {{}})", kernel
        )
        self._wait_for_kernel()

    def command(self, name, **arguments):
        script = "([name, args]) => window.jupyterapp.commands.execute(name, args).then(() => {})"
        self.page.evaluate(script, [name, arguments])

    def set_theme(self, theme):
        self.command("apputils:change-theme", theme=f"JupyterLab {theme}")
        expect(self.page.locator("body")).to_have_attribute(
            "data-jp-theme-name", f"JupyterLab {theme}"
        )
        expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)

    @property
    def cells(self):
        return self.page.locator(".jp-Notebook .jp-Cell")

    def add(self, source):
        """Append a cell and make it the current one. Returns its output area."""
        script = f"""source => {{
            const notebook = {_PANEL}.content;
            notebook.model.sharedModel.addCell({{cell_type: "code", source, metadata: {{}}}});
            return notebook.activeCellIndex = notebook.widgets.length - 1;
        }}"""
        return self.output(self.page.evaluate(script, source))

    @property
    def source(self):
        """The text of the current cell."""
        return self.page.evaluate(f"{_PANEL}.content.activeCell.model.sharedModel.getSource()")

    def output(self, index):
        cell = self.page.locator(f'.jp-Cell[data-windowed-list-index="{index}"]')
        return cell.locator(".jp-Cell-outputArea")

    def start(self, source):
        """Run a new cell without waiting for it."""
        output = self.add(source)
        self.page.evaluate("void window.jupyterapp.commands.execute('notebook:run-cell')")
        return output

    def run(self, source):
        output = self.add(source)
        self.command("notebook:run-cell")
        return output

    def value(self, expression):
        """The value of an expression whose repr is a Python literal, asked outside any cell."""
        script = f"""async expression => {{
            const request = {{code: "", silent: true, user_expressions: {{expression}}}};
            const reply = await {_PANEL}.sessionContext.session.kernel.requestExecute(request).done;
            return reply.content.user_expressions.expression;
        }}"""
        result = self.page.evaluate(script, expression)
        assert result["status"] == "ok", result
        return ast.literal_eval(result["data"]["text/plain"])


def row(explorer, id):
    return explorer.locator(f'[role="treeitem"][data-id="{id}"]')
