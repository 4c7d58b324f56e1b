import os

_Image = tuple[bytes, list[str], dict[str, dict[str, int | bytes]]]

def read_lazily(compiler: bytes) -> None: ...

class FrontEnd:
    def __init__(self, path: str | os.PathLike[str]) -> None: ...
    def compile(
        self,
        path: bytes,
        source: bytes,
        headers: dict[bytes, bytes],
        options: list[bytes],
    ) -> tuple[str, list[_Image] | None]: ...
