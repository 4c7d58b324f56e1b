"""Asks all engines at once, and keeps what each said or why it said nothing."""

from __future__ import annotations

import math
import weakref
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

from sycl_widgets.errors import SyclError

if TYPE_CHECKING:
    from sycl_widgets.cluster.engine import Inventory

State = Literal["ready", "busy", "dead", "no package", "failed"]

# Functions go by name, as bytecode would tie engines to the client's version of Python.
_HOST_NAME = "__import__('socket').gethostname"
_ENGINE_MODULE = "__import__('importlib').import_module('sycl_widgets.cluster.engine')"


@dataclass(frozen=True)
class Engine:
    """One engine. Unless it is "ready", `problem` says why, and `host` is as last seen."""

    id: int
    state: State = "ready"
    host: str | None = None
    problem: str = ""
    inventory: Inventory | None = None  # the last that it gave

    @property
    def device(self) -> str | None:
        """The id of its active device on its own host; of a busy engine, as last seen."""
        holds = self.inventory and self.inventory["holds"]
        return holds["id"] if holds else None

    def __repr__(self) -> str:
        place = f" on {self.host}" if self.host else ""
        return f"<Engine {self.id}{place}: {self.device if self.state == 'ready' else self.state}>"


# ipyparallel forgets an engine as soon as it dies, and a busy one cannot say where it is.
_last_seen: weakref.WeakKeyDictionary[Any, dict[int, Engine]] = weakref.WeakKeyDictionary()


class Survey:
    """The engines of an ipyparallel client, or of one of its views."""

    def __init__(self, client: Any, timeout: float) -> None:
        try:
            import ipyparallel
        except ImportError as error:
            raise SyclError(
                "clusters need ipyparallel. Install it with: pip install 'sycl_widgets[cluster]'"
            ) from error
        if not isinstance(timeout, int | float) or not 0 < timeout < math.inf:
            raise ValueError(f"timeout is a positive number of seconds, not {timeout!r}")
        if not isinstance(client, ipyparallel.Client | ipyparallel.client.view.View):
            raise TypeError(
                f"expected an ipyparallel Client or a view of one, not {type(client).__name__}. "
                "Get one with ipyparallel.Cluster(n=4).start_and_connect_sync()"
            )
        self._ipyparallel, self._timeout = ipyparallel, timeout
        self._client = getattr(client, "client", client)
        self._known = _last_seen.setdefault(self._client, {})
        targets = getattr(client, "targets", None)
        if targets is None or targets == "all":
            # Ids are handed out in order, so a gap is an engine that has gone.
            targets = range(max([-1, *self._client.ids, *self._known]) + 1)
        self.ids: list[int] = sorted({targets} if isinstance(targets, int) else set(targets))

    def ask(self, function: str, arguments: Mapping[int, object]) -> dict[int, Engine]:
        """Call a function of `cluster.engine` on these engines, each with its own argument."""
        reference = self._ipyparallel.Reference
        calls = {}
        for id, argument in arguments.items():
            try:
                view = self._client.direct_view(id)
                calls[id] = (
                    view.apply_async(reference(_HOST_NAME)),
                    view.apply_async(reference(f"{_ENGINE_MODULE}.{function}"), argument),
                )
            except (LookupError, self._ipyparallel.error.NoEnginesRegistered):
                continue  # it has left the cluster
        if calls:
            self._client.wait([call for _, call in calls.values()], self._timeout)
        engines = {id: self._outcome(id, *calls.get(id, (None, None))) for id in arguments}
        self._known.update(engines)
        return engines

    def _outcome(self, id: int, host_name: Any, call: Any) -> Engine:
        known = self._known.get(id, Engine(id))
        if call is not None and host_name.ready() and host_name.successful():
            known = replace(known, host=host_name.get())
        if call is None or id not in self._client.ids:
            problem = "it has left the cluster" + ("" if known.host else ", or has yet to join")
            return Engine(id, "dead", known.host, problem)
        if not call.ready():
            return replace(known, state="busy", problem=f"no answer within {self._timeout:g} s")
        try:
            return Engine(id, "ready", known.host, inventory=call.get())
        except self._ipyparallel.error.RemoteError as error:
            if error.ename == "ModuleNotFoundError" and "'sycl_widgets" in error.evalue:
                return Engine(id, "no package", known.host, "pip install sycl_widgets there")
            return Engine(id, "failed", known.host, f"{error.ename}: {error.evalue}")
        except self._ipyparallel.error.TaskAborted:
            return Engine(id, "failed", known.host, "the request was aborted; ask again")
