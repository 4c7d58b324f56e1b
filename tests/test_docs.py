"""The manual's examples run, its links lead somewhere, and it covers the interface."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from markdown_it import MarkdownIt

import sycl_widgets as sw
from tests.support.kernel import Kernel

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
TUTORIALS = sorted(ROOT.glob("notebooks/*.ipynb"))


def tokens(path):
    if path.suffix == ".ipynb":
        cells = nbformat.read(path, 4).cells
        text = "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    else:
        text = path.read_text()
    return MarkdownIt("commonmark").enable("table").parse(text)


def examples(page):
    """Each block that is a notebook cell, by the line that it starts on."""
    return {
        token.map[0] + 1: token.content
        for token in tokens(page)
        if token.info == "python" or (token.info == "cpp" and token.content.startswith("%%sycl"))
    }


def links(page):
    inline = (child for token in tokens(page) for child in token.children or [])
    return filter(None, (child.attrs.get("href") or child.attrs.get("src") for child in inline))


def anchors(page):
    """The headings, as GitHub spells them in a link."""
    parsed = tokens(page)
    titles = (parsed[n + 1].content for n, t in enumerate(parsed) if t.type == "heading_open")
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def name_of(path):
    return path.name


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=name_of)
def test_examples_run(page, tmp_path):
    with Kernel(env={"IPYTHONDIR": tmp_path / "ipython"}, cwd=tmp_path) as kernel:
        # All of them, even after a failure: a later one may stop what an earlier one started.
        cells = {line: kernel.execute(code) for line, code in examples(page).items()}
    failures = [f"{page.name}:{n}\n{cell.text}" for n, cell in cells.items() if cell.status != "ok"]
    assert not failures, "\n\n".join(failures)


@pytest.mark.parametrize("page", PAGES + TUTORIALS, ids=name_of)
def test_relative_links_resolve(page):
    for link in links(page):
        parts = urlsplit(link)
        if not parts.scheme:
            target = page.parent / unquote(parts.path) if parts.path else page
            assert target.exists(), link
            assert not parts.fragment or parts.fragment in anchors(target), link


@pytest.mark.parametrize("tutorial", TUTORIALS, ids=name_of)
def test_a_tutorial_leads_to_the_next_and_to_nothing_that_an_install_lacks(tutorial):
    """An installed copy has the notebooks, and nothing else of this repository."""
    local = {link.partition("#")[0] for link in links(tutorial) if not urlsplit(link).scheme}
    assert local - {""} <= set(map(name_of, TUTORIALS))
    cells = nbformat.read(tutorial, 4).cells
    assert not re.findall(r"\bdocs/\S*|\S+\.md\b", "\n".join(cell.source for cell in cells))
    following = TUTORIALS[(TUTORIALS.index(tutorial) + 1) % len(TUTORIALS)]
    assert f"]({following.name})" in cells[-1].source


def test_the_tutorials_folder_holds_only_tutorials():
    assert sorted(ROOT.glob("notebooks/[!._]*")) == TUTORIALS


def test_the_readme_lists_every_page():
    assert {f"docs/{page.name}" for page in PAGES[1:]} <= set(links(PAGES[0]))


def test_every_magic_has_help_that_names_its_options():
    manual = (ROOT / "docs/magics.md").read_text()
    with Kernel() as kernel:
        kernel.run("%load_ext sycl_widgets\nknown = get_ipython().magics_manager.lsmagic()")
        magics = kernel.value(
            "[*('%' + n for n in known['line']), *('%%' + n for n in known['cell'])]"
        )
        ours = [magic for magic in magics if "%sycl" in magic]
        assert set(ours) == set(re.findall(r"%%?sycl\w*", manual))
        for magic in ours:
            shown = kernel.run(f"{magic}?").pages
            assert re.search(r"^[A-Z][a-z]+ .{30,}", shown, re.MULTILINE), f"no summary:\n{shown}"
            synopsis = re.search(rf"^\| .*`{magic}\b.*", manual, re.MULTILINE)[0]
            for option in re.findall(r"(?<![\w-])--?[a-z][\w-]*", synopsis):
                assert option in shown, f"{magic}? does not explain {option}"


def test_the_reference_has_every_public_name():
    documented = set(re.findall(r"\bsw\.(\w+)", (ROOT / "docs/python.md").read_text()))
    public = {name for name in sw.__all__ if not name.endswith("_ipython_extension")}
    assert public <= documented
    assert [name for name in documented if not hasattr(sw, name)] == []
