import pytest

from sycl_widgets.magics.arguments import split_line


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("a # it's b", ["a"]),
        ("# all of it", []),
        ("-DTAG='a # b' c#d", ["-DTAG=a # b", "c#d"]),
        ("\u2018a b\u2019\u00a0\u201cc\u201d", ["a b", "c"]),
        ("\u2014fast-math \u2013\u2013fast \u2013DN=-1", ["--fast-math", "--fast", "-DN=-1"]),
        ("level-zero -1", ["level-zero", "-1"]),
    ],
)
def test_split_line(line, words):
    assert split_line(["--fast-math", "-D"], line) == words
