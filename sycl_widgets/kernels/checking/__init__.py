"""`kernel.check`: a launch on copies, in another process, between pages that fault."""
