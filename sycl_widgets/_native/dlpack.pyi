def capsule(
    owner: object,
    address: int,
    shape: tuple[int, ...],
    strides: tuple[int, ...],
    element: tuple[int, int],
    device: tuple[int, int],
    *,
    versioned: bool,
    copied: bool,
) -> object: ...
