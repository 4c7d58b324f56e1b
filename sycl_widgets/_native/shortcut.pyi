from sycl_widgets._native.plan import Plan

class Shortcut:
    def __init__(self, plan: Plan, is_guarded: bool) -> None: ...
