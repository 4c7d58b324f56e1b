"""`kernel.check`: a watched launch on copies, on the CPU, that finds faults and races."""
