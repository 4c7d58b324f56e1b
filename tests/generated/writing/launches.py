"""The range of a kernel, and how its work-items learn their places."""

from math import prod
from typing import NamedTuple

_RANGES = [(1,), (7,), (16,), (33,), (64,), (131,), (3, 17), (8, 8), (2, 3, 9)]
_GROUPS = [(1,), (4,), (8,), (16,), (24,), (32,), (64,), (2, 8), (5, 3), (2, 2, 4)]


class Launch(NamedTuple):
    form: str  # "single", "id", "item" or "nd_item"
    size: tuple
    group: tuple = ()

    @property
    def items(self):
        return prod(self.size)

    @property
    def group_items(self):
        return prod(self.group)

    def parameters(self, dialect):
        has_one = dialect.is_sycl and self.form != "single"
        return [f"sycl::{self.form}<{len(self.size)}> it"] * has_one

    def places(self, dialect):
        """Declares `gid`, and in a work-group `lid` and `group`."""
        if self.form == "single":
            return "const uint gid = 0;"
        asker = "it." if dialect.is_sycl else ""
        own = "it[{}]" if dialect.is_sycl and not self.group else asker + "get_global_id({})"
        text = f"const uint gid = {_linear(own, self.size)};"
        if self.group:
            counts = [size // group for size, group in zip(self.size, self.group, strict=True)]
            group = "it.get_group({})" if dialect.is_sycl else "get_group_id({})"
            text += f"\nconst uint lid = {_linear(asker + 'get_local_id({})', self.group)};"
            text += f"\nconst uint group = {_linear(group, counts)};"
        return text


def _linear(question, sizes):
    return " + ".join(f"{question.format(n)} * {prod(sizes[n + 1 :])}" for n in range(len(sizes)))


def some_launch(random, dialect):
    form = random.choice(["single", "id", "id", "item", "nd_item", "nd_item", "nd_item"])
    if form == "nd_item":
        group = random.choice(_GROUPS)
        return Launch(form, (group[0] * random.randint(1, 3), *group[1:]), group)
    if form == "single":
        return Launch(form if dialect.is_sycl else "id", (1,))
    return Launch(form, random.choice(_RANGES))
