"""The names that SPIR-V's specifications give to numbers. The other tables are keyed by them."""

from __future__ import annotations

from sycl_widgets.errors import CompileError


def _numbered(runs: dict[int, str]) -> dict[int, str]:
    return {n: name for first, run in runs.items() for n, name in enumerate(run.split(), first)}


INSTRUCTIONS = _numbered(
    {
        0: "Nop Undef",
        8: "Line",
        12: "ExtInst",
        19: "TypeVoid TypeBool TypeInt TypeFloat TypeVector",
        28: "TypeArray TypeRuntimeArray TypeStruct TypeOpaque TypePointer TypeFunction TypeEvent",
        41: "ConstantTrue ConstantFalse Constant ConstantComposite",
        46: "ConstantNull",
        # A specialisation constant keeps its default, and so is a plain one.
        48: "ConstantTrue ConstantFalse Constant ConstantComposite SpecConstantOp",
        54: "Function FunctionParameter FunctionEnd FunctionCall",
        59: "Variable",
        61: """Load Store CopyMemory CopyMemorySized AccessChain InBoundsAccessChain PtrAccessChain
            ArrayLength GenericPtrMemSemantics InBoundsPtrAccessChain""",
        77: """VectorExtractDynamic VectorInsertDynamic VectorShuffle CompositeConstruct
            CompositeExtract CompositeInsert CopyObject""",
        109: """ConvertFToU ConvertFToS ConvertSToF ConvertUToF UConvert SConvert FConvert
            QuantizeToF16 ConvertPtrToU SatConvertSToU SatConvertUToS ConvertUToPtr
            PtrCastToGeneric GenericCastToPtr GenericCastToPtrExplicit Bitcast""",
        126: """SNegate FNegate IAdd FAdd ISub FSub IMul FMul UDiv SDiv FDiv UMod SRem SMod FRem
            FMod VectorTimesScalar""",
        148: "Dot IAddCarry ISubBorrow UMulExtended SMulExtended",
        154: """Any All IsNan IsInf IsFinite IsNormal SignBitSet LessOrGreater Ordered Unordered
            LogicalEqual LogicalNotEqual LogicalOr LogicalAnd LogicalNot Select IEqual INotEqual
            UGreaterThan SGreaterThan UGreaterThanEqual SGreaterThanEqual ULessThan SLessThan
            ULessThanEqual SLessThanEqual FOrdEqual FUnordEqual FOrdNotEqual FUnordNotEqual
            FOrdLessThan FUnordLessThan FOrdGreaterThan FUnordGreaterThan FOrdLessThanEqual
            FUnordLessThanEqual FOrdGreaterThanEqual FUnordGreaterThanEqual""",
        194: """ShiftRightLogical ShiftRightArithmetic ShiftLeftLogical BitwiseOr BitwiseXor
            BitwiseAnd Not BitFieldInsert BitFieldSExtract BitFieldUExtract BitReverse BitCount""",
        224: "ControlBarrier MemoryBarrier",
        227: """AtomicLoad AtomicStore AtomicExchange AtomicCompareExchange
            AtomicCompareExchangeWeak AtomicIIncrement AtomicIDecrement AtomicIAdd AtomicISub
            AtomicSMin AtomicUMin AtomicSMax AtomicUMax AtomicAnd AtomicOr AtomicXor""",
        245: """Phi LoopMerge SelectionMerge Label Branch BranchConditional Switch Kill Return
            ReturnValue Unreachable LifetimeStart LifetimeStop""",
        259: """GroupAsyncCopy GroupWaitEvents GroupAll GroupAny GroupBroadcast GroupIAdd GroupFAdd
            GroupFMin GroupUMin GroupSMin GroupFMax GroupUMax GroupSMax""",
        317: "NoLine AtomicFlagTestAndSet AtomicFlagClear",
        400: "CopyLogical PtrEqual PtrNotEqual PtrDiff",
        4431: "GroupNonUniformRotate",
        4450: "SDot UDot SUDot SDotAccSat UDotAccSat SUDotAccSat",
        5571: """SubgroupShuffle SubgroupShuffleDown SubgroupShuffleUp SubgroupShuffleXor
            SubgroupBlockRead SubgroupBlockWrite""",
        5600: "ConstantFunctionPointer FunctionPointerCall",
        5609: "AsmTarget Asm AsmCall",
        5614: "AtomicFMin AtomicFMax",
        5630: "AssumeTrue Expect",
        5887: "LoopControl",
        6035: "AtomicFAdd",
        6116: "ConvertFToBF16 ConvertBF16ToF",
        6145: "ArithmeticFence",
        6401: """GroupIMul GroupFMul GroupBitwiseAnd GroupBitwiseOr GroupBitwiseXor GroupLogicalAnd
            GroupLogicalOr GroupLogicalXor""",
    }
) | {
    number: f"GroupNonUniform{name}"
    for number, name in _numbered(
        {
            333: """Elect All Any AllEqual Broadcast BroadcastFirst Ballot InverseBallot
                BallotBitExtract BallotBitCount BallotFindLSB BallotFindMSB Shuffle ShuffleXor
                ShuffleUp ShuffleDown IAdd FAdd IMul FMul SMin UMin FMin SMax UMax FMax BitwiseAnd
                BitwiseOr BitwiseXor LogicalAnd LogicalOr LogicalXor"""
        }
    ).items()
}

OPENCL_FUNCTIONS = _numbered(
    {
        0: """acos acosh acospi asin asinh asinpi atan atan2 atanh atanpi atan2pi cbrt ceil copysign
            cos cosh cospi erfc erf exp exp2 exp10 expm1 fabs fdim floor fma fmax fmin fmod fract
            frexp hypot ilogb ldexp lgamma lgamma_r log log2 log10 log1p logb mad maxmag minmag
            modf nan nextafter pow pown powr remainder remquo rint rootn round rsqrt sin sincos
            sinh sinpi sqrt tan tanh tanpi tgamma trunc""",
        # The half_ functions, which may be as exact as the plain ones.
        67: "cos divide exp exp2 exp10 log log2 log10 powr recip rsqrt sin sqrt tan",
        81: """native_cos native_divide native_exp native_exp2 native_exp10 native_log native_log2
            native_log10 native_powr native_recip native_rsqrt native_sin native_sqrt native_tan
            fclamp degrees fmax fmin mix radians step smoothstep sign cross distance length
            normalize fast_distance fast_length fast_normalize""",
        141: """s_abs s_abs_diff s_add_sat u_add_sat s_hadd u_hadd s_rhadd u_rhadd s_clamp u_clamp
            clz ctz s_mad_hi u_mad_sat s_mad_sat s_max u_max s_min u_min s_mul_hi rotate s_sub_sat
            u_sub_sat u_upsample s_upsample popcount s_mad24 u_mad24 s_mul24 u_mul24 vloadn vstoren
            vload_half vload_halfn vstore_half vstore_half_r vstore_halfn vstore_halfn_r
            vloada_halfn vstorea_halfn vstorea_halfn_r shuffle shuffle2 printf prefetch bitselect
            select""",
        201: "u_abs u_abs_diff u_mul_hi u_mad_hi",
    }
)

BUILT_INS = _numbered(
    {
        24: """NumWorkgroups WorkgroupSize WorkgroupId LocalInvocationId GlobalInvocationId
            LocalInvocationIndex WorkDim GlobalSize EnqueuedWorkgroupSize GlobalOffset
            GlobalLinearId""",
        36: """SubgroupSize SubgroupMaxSize NumSubgroups NumEnqueuedSubgroups SubgroupId
            SubgroupLocalInvocationId""",
        4377: "SMID",
        4416: "SubgroupEqMask SubgroupGeMask SubgroupGtMask SubgroupLeMask SubgroupLtMask",
    }
)

_FEATURES = {
    "images or samplers": (25, 26, 27, 45, *range(86, 108)),
    "pipes": (36, 38, *range(274, 289)),
    "launches from inside a kernel": (35, 37, *range(291, 305)),
    "function pointers or virtual functions": (5600, 5601),
    "inline assembly": (5609, 5610, 5611),
    "joint matrices": range(4456, 4461),
}


def unsupported(what: str) -> CompileError:
    return CompileError(f"it uses {what}, which kernels for NVIDIA GPUs cannot.")


def unsupported_instruction(op: int) -> CompileError:
    plain = f"the SPIR-V instruction {INSTRUCTIONS.get(op, op)}"
    return unsupported(next((words for words, ops in _FEATURES.items() if op in ops), plain))
