"""`kernel.check`: a guarded launch on copies, on the CPU, with a limit on its time."""
