"""The numbers of the SPIR-V specification that this package needs."""

from enum import IntEnum

MAGIC = 0x07230203


class Op(IntEnum):
    UNDEF = 1
    SOURCE_CONTINUED = 2
    SOURCE = 3
    SOURCE_EXTENSION = 4
    NAME = 5
    MEMBER_NAME = 6
    STRING = 7
    LINE = 8
    EXTENSION = 10
    EXT_INST_IMPORT = 11
    EXT_INST = 12
    MEMORY_MODEL = 14
    ENTRY_POINT = 15
    EXECUTION_MODE = 16
    CAPABILITY = 17
    TYPE_VOID = 19
    TYPE_BOOL = 20
    TYPE_INT = 21
    TYPE_FLOAT = 22
    TYPE_VECTOR = 23
    TYPE_IMAGE = 25
    TYPE_ARRAY = 28
    TYPE_STRUCT = 30
    TYPE_OPAQUE = 31
    TYPE_POINTER = 32
    TYPE_FUNCTION = 33
    TYPE_PIPE = 38
    TYPE_FORWARD_POINTER = 39
    CONSTANT_TRUE = 41
    CONSTANT = 43
    CONSTANT_SAMPLER = 45
    SPEC_CONSTANT = 50
    SPEC_CONSTANT_OP = 52
    FUNCTION = 54
    FUNCTION_PARAMETER = 55
    FUNCTION_END = 56
    FUNCTION_CALL = 57
    VARIABLE = 59
    LOAD = 61
    STORE = 62
    COPY_MEMORY = 63
    COPY_MEMORY_SIZED = 64
    PTR_ACCESS_CHAIN = 67
    DECORATE = 71
    MEMBER_DECORATE = 72
    DECORATION_GROUP = 73
    GROUP_DECORATE = 74
    VECTOR_SHUFFLE = 79
    COMPOSITE_EXTRACT = 81
    COMPOSITE_INSERT = 82
    IMAGE_WRITE = 99
    U_CONVERT = 113
    S_CONVERT = 114
    F_CONVERT = 115
    CONVERT_PTR_TO_U = 117
    CONVERT_U_TO_PTR = 120
    GENERIC_CAST_TO_PTR_EXPLICIT = 123
    BITCAST = 124
    I_ADD = 128
    LOGICAL_AND = 167
    I_NOT_EQUAL = 171
    U_LESS_THAN_EQUAL = 178
    CONTROL_BARRIER = 224
    MEMORY_BARRIER = 225
    ATOMIC_STORE = 228
    ATOMIC_I_ADD = 234
    PHI = 245
    LOOP_MERGE = 246
    SELECTION_MERGE = 247
    LABEL = 248
    BRANCH = 249
    BRANCH_CONDITIONAL = 250
    SWITCH = 251
    RETURN = 253
    RETURN_VALUE = 254
    UNREACHABLE = 255
    LIFETIME_START = 256
    LIFETIME_STOP = 257
    GROUP_WAIT_EVENTS = 260
    NO_LINE = 317
    ATOMIC_FLAG_CLEAR = 319
    MODULE_PROCESSED = 330
    EXECUTION_MODE_ID = 331
    DECORATE_ID = 332
    TYPE_UNTYPED_POINTER = 4417
    SUB_GROUP_BLOCK_WRITE = 5576
    ASSUME_TRUE = 5630
    DECORATE_STRING = 5632
    MEMBER_DECORATE_STRING = 5633
    LOOP_CONTROL = 5887


class Storage(IntEnum):
    CONSTANT = 0
    LOCAL = 4
    GLOBAL = 5
    PRIVATE = 7
    GENERIC = 8


class Decoration(IntEnum):
    PACKED = 10
    CONSTANT = 22
    PARAMETER_ATTRIBUTE = 38
    LINKAGE = 41
    ALIGNMENT = 44


class Attribute(IntEnum):
    BY_VALUE = 2
    NO_WRITE = 6
    NO_READ_WRITE = 7


class Mode(IntEnum):
    GROUP_SIZE = 17
    SUB_GROUP_SIZE = 35


class Capability(IntEnum):
    FLOAT16_BUFFER = 8
    FLOAT16 = 9
    FLOAT64 = 10
    INT64 = 11
    INT8 = 39
    ATOMIC_FLOAT64_MIN_MAX = 5613
    ATOMIC_FLOAT64_ADD = 6034


# These say something about their first operand.
ANNOTATIONS = {
    *(Op.NAME, Op.MEMBER_NAME, Op.DECORATE, Op.MEMBER_DECORATE, Op.DECORATE_ID),
    *(Op.DECORATE_STRING, Op.MEMBER_DECORATE_STRING, Op.EXECUTION_MODE, Op.EXECUTION_MODE_ID),
    Op.TYPE_FORWARD_POINTER,
}

# These have a result and no type, so the result is their first operand and not their second.
RESULT_FIRST = {
    *range(Op.TYPE_VOID, Op.TYPE_PIPE + 1),
    *(Op.TYPE_UNTYPED_POINTER, Op.STRING, Op.EXT_INST_IMPORT, Op.DECORATION_GROUP, Op.LABEL),
}

# These mention no value or type.
WITHOUT_IDS = {
    *(Op.SOURCE_CONTINUED, Op.SOURCE, Op.SOURCE_EXTENSION, Op.LINE, Op.NO_LINE, Op.EXTENSION),
    *(Op.MEMORY_MODEL, Op.CAPABILITY, Op.MODULE_PROCESSED, Op.LOOP_CONTROL),
}

NO_RESULT = {
    *ANNOTATIONS,
    *WITHOUT_IDS,
    *range(Op.BRANCH, Op.LIFETIME_STOP + 1),
    *(Op.ENTRY_POINT, Op.GROUP_DECORATE, Op.FUNCTION_END, Op.LOOP_MERGE, Op.SELECTION_MERGE),
    *(Op.STORE, Op.COPY_MEMORY, Op.COPY_MEMORY_SIZED, Op.IMAGE_WRITE, Op.ATOMIC_STORE),
    *(Op.CONTROL_BARRIER, Op.MEMORY_BARRIER, Op.GROUP_WAIT_EVENTS, Op.ATOMIC_FLAG_CLEAR),
    *(Op.SUB_GROUP_BLOCK_WRITE, Op.ASSUME_TRUE),
}

# The operands that are plain numbers and not ids. To miss one only keeps unused code alive.
LITERALS: dict[int, slice] = {
    **dict.fromkeys(WITHOUT_IDS, slice(0, None)),
    **dict.fromkeys(
        (
            *(Op.STRING, Op.EXT_INST_IMPORT, Op.TYPE_INT, Op.TYPE_FLOAT, Op.TYPE_OPAQUE),
            *(Op.TYPE_PIPE, Op.TYPE_UNTYPED_POINTER, Op.SELECTION_MERGE, Op.SWITCH),
            *(Op.LIFETIME_START, Op.LIFETIME_STOP),
        ),
        slice(1, None),
    ),
    **dict.fromkeys(
        (
            *(Op.TYPE_VECTOR, Op.TYPE_IMAGE, Op.CONSTANT, Op.CONSTANT_SAMPLER, Op.SPEC_CONSTANT),
            *(Op.STORE, Op.COPY_MEMORY, Op.LOOP_MERGE),
        ),
        slice(2, None),
    ),
    **dict.fromkeys(
        (
            *(Op.LOAD, Op.COPY_MEMORY_SIZED, Op.COMPOSITE_EXTRACT, Op.BRANCH_CONDITIONAL),
            Op.GENERIC_CAST_TO_PTR_EXPLICIT,
        ),
        slice(3, None),
    ),
    **dict.fromkeys((Op.VECTOR_SHUFFLE, Op.COMPOSITE_INSERT), slice(4, None)),
    **dict.fromkeys((Op.FUNCTION, Op.VARIABLE, Op.SPEC_CONSTANT_OP), slice(2, 3)),
    Op.TYPE_POINTER: slice(1, 2),
    Op.EXT_INST: slice(3, 4),
    # The reductions and scans over a group.
    **dict.fromkeys((*range(264, 272), 342, *range(349, 365)), slice(3, 4)),
}

# Instructions of the set OpenCL.std.
PRINTF = 184
ENDING_IN_A_LITERAL = {171, 174, 176, 178, 179, 181}  # the vector loads and the rounding stores
