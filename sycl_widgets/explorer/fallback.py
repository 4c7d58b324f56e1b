"""What an explorer's output holds for readers who have no live widget."""

from __future__ import annotations

from html import escape

from sycl_widgets.presentation import TreeDescription, html_tree, text_tree

_MOST_SLICES = 16
_NOTE = "<small>A saved view. Run the cell to use the explorer.</small>"

# A reopened notebook picks the widget from a bundle although its kernel is gone, and shows an
# error in place of the bundle's HTML. So a second output holds the tree again, and shows only
# while the output before it has no tree of either kind, once a live one has had time to load.
_NO_TREE = ".jp-OutputArea-child:not(:has(.sw-explorer, .sw-static-tree))"
_STANDBY_STYLE = (
    "@keyframes sw-await-widget {from {content-visibility:hidden}}"
    f"{_NO_TREE} + .jp-OutputArea-child .sw-standby"
    "{display:block !important; animation:sw-await-widget 1s step-end}"
    f"{_NO_TREE}:has(+ .jp-OutputArea-child .sw-standby) {{display:none}}"
    f".jp-OutputArea-child:has(.sw-standby):not({_NO_TREE} + *) {{display:none}}"
)


def static_bundle(description: TreeDescription) -> dict[str, str]:
    return {
        "text/plain": text_tree(description, _MOST_SLICES),
        "text/html": html_tree(description, _MOST_SLICES) + _NOTE,
    }


def standby_bundle(tree_text: str) -> dict[str, str]:
    # Not the table, which takes the front end as long to take in as the live tree does.
    style = "margin:0;line-height:1.25;white-space:pre;overflow-x:auto"
    # A narrow window cuts off the mark at the end of the active line.
    lines = (
        f"<b>● {line}</b>" if escape("<- active") in line else f"  {line}"
        for line in escape(tree_text).splitlines()
    )
    text = "\n".join(lines)
    tree = f'<pre class="sw-static-tree" style="{style}">{text}</pre>'
    # Sanitisers differ in which of the two ways of hiding they keep.
    standby = f'<div class="sw-standby" hidden="hidden" style="display:none">{tree}{_NOTE}</div>'
    return {"text/html": f"<style>{_STANDBY_STYLE}</style>{standby}"}
