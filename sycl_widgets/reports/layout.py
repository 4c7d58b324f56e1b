"""Where things lie in a report: host memory in which kernels leave a fault and their text.

The guards write the code that fills it. Kernels in files of format 1 bring their own, so what those
use stays where it is: the two counters, a fault's first four words, and the text.
"""

FAULTS_AT = 0  # whoever raises this count from zero writes the fault
PRINTING_AT = 4  # the bytes claimed for text; more than there are once some was dropped
FAULT_AT = 8  # the launch's number, FROM_GUARD, the fault's code and its value
ALARM_AT = 40  # set by a work-item that has faulted and has yet to say so
STOP_AT = 44  # set by the host, for a GPU's work-items to pass on to the stop flag
WORK_ITEM_AT = 48  # its global id, the fastest axis first
RANGE_AT = 72
PACK_AT = 96  # those words of the pack that tell the arguments' sizes, each in its place
PRINTED_AT = 4096

MOST_PRINTED = 1 << 20
SIZE = PRINTED_AT + MOST_PRINTED
FROM_GUARD = -2
