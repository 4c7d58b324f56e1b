"""A tree description drawn as text, or as HTML that needs no script."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from html import escape

from sycl_widgets.presentation import markup
from sycl_widgets.presentation.description import TreeDescription
from sycl_widgets.presentation.rows import Row, empty_message, tree_rows

Marks = Mapping[str, str]

_HEADS = ("Device", "Id", "Compute units", "Memory")
_MARKED_STYLE = "background-color:rgba(43,127,255,0.15);font-weight:bold"


def text_tree(
    description: TreeDescription, most_slices: int | None = None, marks: Marks | None = None
) -> str:
    """Of a split into more than `most_slices`, the rest is counted and not listed.

    `marks` gives the devices to single out, by id, with a word for each; by default the active one.
    """
    if not description["platforms"]:
        return empty_message(description)
    marks = _or_active(marks, description)
    drawn = list(_with_branches(description, most_slices, marks))
    cells = [_HEADS]
    for row, branch in drawn:
        if row.id:
            kind = f"{row.kind.upper()} " if row.type == "device" else ""
            cells.append(
                (branch + markup.one_line(kind + row.name), row.id, f"{row.units}", row.memory)
            )
    aligned = iter(markup.columns(cells, right={2, 3}))
    lines = [next(aligned)]
    for row, branch in drawn:
        remark = markup.one_line(_remark(row))
        line = next(aligned) if row.id else branch + markup.one_line(row.name)
        mark = f"<- {markup.one_line(marks[row.id])}" if row.id in marks else ""
        lines.append("  ".join(filter(None, [line, mark, remark and f"({remark})"])))
    return "\n".join([*lines, *description["notes"]])


def html_tree(
    description: TreeDescription, most_slices: int | None = None, marks: Marks | None = None
) -> str:
    """The same as `text_tree`, with a strip for each row's share of its parent."""
    if not description["platforms"]:
        return f'<p class="sw-static-tree">{escape(empty_message(description))}</p>'
    device, id, units, memory = _HEADS
    heads = [
        markup.cell(device),
        markup.cell(id),
        markup.cell(units, markup.RIGHT, width=2),
        markup.cell(memory, markup.RIGHT),
    ]
    rows = [markup.table_row(heads, f"background:none;{markup.MUTED}")]
    marks = _or_active(marks, description)
    for row, branch in _with_branches(description, most_slices, marks):
        rows.append(_html_row(row, branch, marks.get(row.id)))
    for note in description["notes"]:
        rows.append(markup.table_row([markup.cell(escape(note), markup.MUTED, width=5)]))
    return markup.table(rows, "sw-static-tree")


def _or_active(marks: Marks | None, description: TreeDescription) -> Marks:
    if marks is not None:
        return marks
    return {description["active"]: "active"} if description["active"] else {}


def _html_row(row: Row, branch: str, mark: str | None) -> str:
    title = markup.span(branch.replace(" ", "\N{NO-BREAK SPACE}"), markup.MONOSPACE)
    if row.type == "device":
        title += f"<small><b>{escape(row.kind.upper())}</b></small> "
    title += f"<b>{escape(row.name)}</b>" if row.type == "platform" else escape(row.name)
    if mark:
        title += f" ● {escape(mark)}"
    if remark := _remark(row):
        title += f" {markup.span(f'({remark})', markup.MUTED)}"
    if not row.id:
        return markup.table_row([markup.cell(title, width=5)])
    cells = [
        markup.cell(title),
        markup.cell(escape(row.id), markup.MONOSPACE),
        markup.cell(markup.html_strip(row.spans[0][0], sum(size for _, size in row.spans), 100)),
        markup.cell(str(row.units), markup.RIGHT),
        markup.cell(row.memory, f"{markup.RIGHT};white-space:nowrap"),
    ]
    return markup.table_row(cells, _MARKED_STYLE) if mark else markup.table_row(cells)


def _remark(row: Row) -> str:
    reason = row.unusable and f"cannot run kernels: {row.unusable}"
    return "; ".join(filter(None, [row.note, reason]))


def _with_branches(
    description: TreeDescription, most_slices: int | None, marks: Marks
) -> Iterator[tuple[Row, str]]:
    """Each row with the lines that lead to it. A slice that is marked or split always shows."""
    trunks: list[str] = []
    skipped = 0
    for row in tree_rows(description):
        last = row.position == row.siblings - 1
        del trunks[max(row.depth - 1, 0) :]
        trunk = "".join(trunks)
        if (
            most_slices is not None
            and row.type == "device"
            and row.position >= most_slices - 1
            and not (last or row.branches or row.id in marks)
        ):
            skipped += 1
            continue
        if skipped:
            yield Row("partition", row.depth, 0, 0, f"... {skipped:,} more"), f"{trunk}├─ "
            skipped = 0
        yield row, trunk + ("└─ " if last else "├─ ") if row.depth else ""
        trunks.append("   " if last else "│  ")
