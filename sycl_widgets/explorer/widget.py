"""The widget's state, kept in step with the selection and with the splits made so far."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Iterable
from typing import Any

import anywidget
import ipywidgets
import traitlets
from IPython.core.getipython import get_ipython
from IPython.display import publish_display_data

from sycl_widgets import hardware, presentation, selection
from sycl_widgets.errors import SyclError
from sycl_widgets.explorer import bundle, fallback, inspecting, matching, splitting
from sycl_widgets.explorer.measuring import Measurement
from sycl_widgets.explorer.recipe import recipe_for
from sycl_widgets.explorer.reruns import CellWidgets
from sycl_widgets.hardware import Device, DeviceGroup
from sycl_widgets.presentation.rows import Row, empty_message, tree_rows

# One pair of observers serves them all, and keeps none of them alive.
_explorers: weakref.WeakSet[Explorer] = weakref.WeakSet()
_by_cell: CellWidgets[Explorer] = CellWidgets()


class _NameTrait(traitlets.TraitType[str | None, Device | str | None]):
    """Unlike `traitlets.Any`, it lets a validator see None too."""

    default_value = None


class _GroupTrait(traitlets.TraitType[DeviceGroup, DeviceGroup | Iterable[Device | str] | str]):
    default_value = DeviceGroup()

    def validate(self, owner: object, value: Any) -> DeviceGroup:
        return _as_group(value)


class Explorer(anywidget.AnyWidget, ipywidgets.ValueWidget):  # type: ignore[misc]
    """A tree of the devices that `selector` matches, in which a click sets the active device.

    `value` is the active device's id; setting it selects. `group` holds the ticked devices.
    With `flat`, tiles and NUMA nodes are listed in their parent's place.
    """

    _esm = traitlets.Unicode(bundle.script()).tag(sync=True)
    _css = traitlets.Unicode(bundle.style_sheet()).tag(sync=True)

    value = _NameTrait().tag(sync=True)
    group = _GroupTrait().tag(sync=True, to_json=lambda group, _: [d.id for d in group])
    flat = traitlets.Bool().tag(sync=True)
    description = traitlets.Unicode()  # `interact` names its controls through this

    _listing = traitlets.Dict().tag(sync=True)
    _pending = traitlets.Unicode(None, allow_none=True).tag(sync=True)
    _recipe = traitlets.List[dict[str, str]]().tag(sync=True)
    _measured = traitlets.Dict().tag(sync=True)

    def __init__(
        self,
        selector: DeviceGroup | Device | str | None = None,
        *,
        flat: bool = False,
        **traits: Any,
    ) -> None:
        # A bad name raises before any comm is open, and the splits that names make get drawn.
        hardware.devices(selector)
        group = _as_group(traits.pop("group", ()))
        if "value" in traits:
            selection.select(traits.pop("value"))
        self._selector = selector
        self._marked = _marked_devices(group) if flat else set()
        listing = _listing(presentation.describe_tree(selector, flat, self._marked))
        self._measurement = Measurement()
        self._owns_layout = not isinstance(traits.get("layout"), ipywidgets.Layout)
        super().__init__(flat=flat, group=group, _listing=listing, **_selection_state(), **traits)
        self.observe(lambda _: self._change_layout(), "flat")
        self.observe(lambda _: self._keep_marked(), ["value", "group", "_pending"])
        self.on_msg(Explorer._answer)
        _explorers.add(self)
        if shell := get_ipython():
            selection.follow_cells(shell)

    @property
    def model_id(self) -> str:
        """Whoever asks for this is about to show the widget, alone or in a box."""
        if self.comm is None:
            self.__dict__.pop("_repr_mimebundle_", None)
            self._redraw()
            self.layout.open()
            self.open()
        for superseded in _by_cell.add(self):
            superseded.close()
        return str(self.comm.comm_id)

    def close(self) -> None:
        """Take it off the page. It goes on following the selection, and can be shown again."""
        if self.comm is not None:
            self._measurement.stop()
            super().close()
            if self._owns_layout:
                self.layout.close()
            _by_cell.discard(self)

    def __repr__(self) -> str:
        return f"Explorer(value={self.value!r})"

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        widget_bundle = super()._repr_mimebundle_(**options)
        assert widget_bundle is not None
        data, metadata = widget_bundle
        return data | fallback.static_bundle(self._describe()), metadata

    def _ipython_display_(self) -> None:
        data, metadata = Explorer._repr_mimebundle_(self)
        publish_display_data(data, metadata)
        publish_display_data(fallback.standby_bundle(data["text/plain"]))

    @traitlets.validate("value")
    def _select(self, proposal: Any) -> str | None:
        if proposal["value"] != _active_id():
            selection.select(proposal["value"])
        return _active_id()

    def _describe(self) -> presentation.TreeDescription:
        return presentation.describe_tree(self._selector, self.flat, self._marked)

    def _change_layout(self) -> None:
        self._marked = _marked_devices(self.group)
        self._redraw()

    def _keep_marked(self) -> None:
        """A row that Flat shows for its mark stays, so that no row moves from under a click."""
        if self.flat and (new := _marked_devices(self.group) - self._marked):
            self._marked |= new
            self._redraw()

    def _redraw(self) -> None:
        self._listing = _listing(self._describe())

    def _answer(self, message: dict[str, Any], buffers: object) -> None:
        handlers: dict[str, Callable[..., object]] = {
            "shown": self._prepare,
            "select": _click,
            "match": lambda selector: matching.match_selector(selector, self.flat),
            "tick": self._tick,
            "details": inspecting.details,
            "compare": inspecting.compare,
            "offers": splitting.list_offers,
            "preview": splitting.preview_split,
            "split": splitting.make_split,
            "measure": lambda ids: self._measurement.start(DeviceGroup(ids), self._show_measured),
            "stop_measuring": self._measurement.stop,
        }
        answer: object = {"error": "Something went wrong. The notebook's log has the details."}
        try:
            answer = handlers[message["request"]](**message["parameters"]) or {}
        except SyclError as refusal:
            answer = {"error": str(refusal)}
        finally:
            self.send({"ticket": message.get("ticket"), "answer": answer})

    def _prepare(self) -> dict[str, object]:
        """Start the compilers, and give the page what Details shows while a cell keeps us busy."""
        from sycl_widgets import kernels

        kernels.warm_up()
        return {"devices": [inspecting.lasting_details(root) for root in hardware.devices()]}

    def _tick(self, selector: str) -> None:
        self.group = matching.usable_matches(selector, self.flat)

    def _show_measured(self, state: dict[str, object]) -> None:
        self._measured = state


def _as_group(names: Iterable[Device | str] | Device | str) -> DeviceGroup:
    found = hardware.devices(names) if isinstance(names, str | Device) else DeviceGroup(names)
    return DeviceGroup(dict.fromkeys(found))


def _click(selector: str) -> None:
    device = Device(selector)
    if device.unusable_reason:
        raise SyclError(f"{device.id} cannot run kernels: {device.unusable_reason}.")
    selection.request(device)


def _marked_devices(ticked: DeviceGroup) -> set[Device]:
    names = [_active_id(), selection.pending(), *ticked]
    return {Device(name) for name in names if name}


def _listing(description: presentation.TreeDescription) -> dict[str, object]:
    defaults = Row._field_defaults
    rows = [
        {name: value for name, value in row._asdict().items() if value != defaults.get(name)}
        for row in tree_rows(description)
    ]
    message = "\n".join(description["notes"]) if rows else empty_message(description)
    return {"rows": rows, "message": message or None}


def _active_id() -> str | None:
    """The process-wide device, whatever `using` block the caller is in."""
    return (selection.selected() or Device()).id if hardware.devices() else None


def _selection_state() -> dict[str, object]:
    active, pending = _active_id(), selection.pending()
    return {
        "_pending": pending and pending.id,
        "_recipe": recipe_for(Device(active)) if active else [],
        "value": active,
    }


def _follow_selection() -> None:
    for explorer in list(_explorers):
        # Read anew for each, since an observer of one explorer's value may have selected again.
        for name, value in _selection_state().items():
            explorer.set_trait(name, value)


def _follow_partitions() -> None:
    for explorer in list(_explorers):
        if explorer.comm is not None:
            explorer._redraw()


selection.observe(_follow_selection)
hardware.observe_partitions(_follow_partitions)
