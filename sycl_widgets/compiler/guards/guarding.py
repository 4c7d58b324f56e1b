"""The order of the guards' passes. Runs in the worker."""

from __future__ import annotations

from functools import partial

from sycl_widgets.backends.interface import Target
from sycl_widgets.compiler.guards import interior, places, requests
from sycl_widgets.compiler.guards.accesses import Accesses
from sycl_widgets.compiler.guards.barriers import Meetings
from sycl_widgets.compiler.guards.divergence import varying_in_vector
from sycl_widgets.compiler.guards.draft import Draft
from sycl_widgets.compiler.guards.entry import take_pack
from sycl_widgets.compiler.guards.faults import Faults
from sycl_widgets.compiler.guards.first_effect import first_effect
from sycl_widgets.compiler.guards.folding import fold_constants
from sycl_widgets.compiler.guards.intrinsics import call_intrinsics
from sycl_widgets.compiler.guards.loops import Loops
from sycl_widgets.compiler.guards.origins import Origins
from sycl_widgets.compiler.guards.proving import prove
from sycl_widgets.compiler.guards.reducers import combine_reducers, note_returns
from sycl_widgets.compiler.guards.regions import Regions
from sycl_widgets.compiler.guards.remainders import divides_for_private_index
from sycl_widgets.compiler.guards.rounding import settle_rounding
from sycl_widgets.compiler.guards.scalars import read_scalars
from sycl_widgets.compiler.guards.subscripts import needed_checks
from sycl_widgets.compiler.guards.watching import watch_for
from sycl_widgets.compiler.guards.widths import leeway_of, set_lanes
from sycl_widgets.compiler.packing import Pins
from sycl_widgets.compiler.signature import Guarded, Image
from sycl_widgets.compiler.sketch import Claims
from sycl_widgets.compiler.spirv import pruning
from sycl_widgets.compiler.spirv.cursor import Cursor
from sycl_widgets.compiler.spirv.functions import Step
from sycl_widgets.compiler.spirv.inlining import Inliner
from sycl_widgets.compiler.spirv.writer import Writer
from sycl_widgets.spirv.binary import parse
from sycl_widgets.spirv.codes import Op

_UNKNOWN_ROOM = 2**63


def guard(
    image: Image, target: Target, pins: Pins, *, checked: bool, is_scalar: bool = False
) -> Guarded:
    """Without `checked`, the kernels only come to take the pack, to print and to assert."""
    binary = parse(image.code)
    writer = Writer(binary)
    inliner = Inliner(writer, keep_assumptions=not checked)
    functions = {entry.text(2): entry.operands[1] for entry in binary.declared(Op.ENTRY_POINT)}
    legends, claims, leeways = [], [], []
    variables = {variable.operands[1] for variable in binary.declared(Op.VARIABLE)}
    if pruning.shared_state(binary, variables):  # which a second build would have to itself
        pins = pins._replace(doubts=None)
    for signature in image.kernels:
        is_split = target.cpu and interior.has_interior(pins)
        before = partial(interior.write_interior, signature, pins) if is_split else None
        function = inliner.flatten(functions[signature.entry], before)
        draft = Draft(writer, function, signature, target, pins)
        if is_scalar:
            draft.forgo_vectoriser()
        read_scalars(draft)
        regions = take_pack(draft)
        faults = Faults(draft, regions)
        if pins.are_set:
            fold_constants(draft)
        leeways.append(leeway_of(draft))
        settle_rounding(draft)
        last, claimed = (_guard if checked else _leave_unguarded)(draft, regions, faults)
        claims.append(claimed)
        if places.is_strided(draft):
            places.stride(draft, last)
        if signature.reduces:
            combine_reducers(draft)
        if target.cpu:
            set_lanes(draft)
            call_intrinsics(draft)
        draft.finish()
        legends.append(faults.legend())
    kernels = [functions[signature.entry] for signature in image.kernels]
    pruned = pruning.prune(writer.finish(), kernels)
    variables = {variable.operands[1] for variable in pruned.declared(Op.VARIABLE)}
    has_state = bool(pruning.shared_state(pruned, variables))
    return Guarded(bytes(pruned), tuple(legends), tuple(claims), tuple(leeways), has_state)


def _guard(draft: Draft, regions: Regions, faults: Faults) -> tuple[Step, Claims | None]:
    requests.settle_switches(draft)
    origins = Origins(draft, regions)
    if draft.target.cpu and origins.mixes_private():
        draft.forgo_vectoriser()  # it gives one lane another's address
    if draft.target.cpu and divides_for_private_index(draft, origins):
        draft.forgo_vectoriser()
    faults.has_ghosts = not draft.target.ends_anywhere
    watch = watch_for(draft, regions, origins, faults)
    varying = varying_in_vector(draft, origins)
    accesses = Accesses(draft, regions, origins, faults, varying)
    subscripts = needed_checks(draft, regions, origins)
    answers = requests.answers(draft, faults, accesses.room, subscripts, checked=True)
    guarded = accesses.rewrites() | answers
    if draft.pins.are_apart and draft.target.reads_ahead:
        accesses.mark_steady_loads()
    meetings = Meetings(draft, faults)
    are_together = meetings.are_reached_by_all(origins)
    loops = Loops(draft, faults, meetings.steps if are_together else {}, varying)
    draft.rewrite(loops.rewrites(only_endless=False) | loops.looks_before_meetings())
    draft.rewrite(guarded)
    # A GPU's thread would wait for the stop flag before it asked for its data.
    looks_late = not faults.has_ghosts and not watch
    _begin(draft, faults, None if looks_late else loops)
    if not are_together:
        meetings.reserve_sites()
    if draft.signature.reduces and meetings.steps and not faults.has_ghosts:
        note_returns(draft)
    last = faults.finish()
    if watch:
        watch.insert(last)
    claims = None if watch else prove(draft, faults, loops)
    if looks_late:
        draft.rewrite({first_effect(draft, faults.end): loops.look_before})
    return last if are_together else meetings.gather(last), claims


def _leave_unguarded(draft: Draft, _: Regions, faults: Faults) -> tuple[Step, Claims | None]:
    """A driver can hang on compiling a loop with no way out, so even here such a one gets one."""

    def room(cursor: Cursor, pointer: int) -> int:
        address = cursor.value(Op.CONVERT_PTR_TO_U, draft.writer.long, pointer)
        return cursor.select(cursor.is_zero(address), cursor.u64(0), cursor.u64(_UNKNOWN_ROOM))

    requests.settle_switches(draft)
    loops = Loops(draft, faults, {}, ())
    draft.rewrite(loops.rewrites(only_endless=True))
    draft.rewrite(requests.answers(draft, faults, room, (), checked=False))
    _begin(draft, faults, None)
    last = faults.finish()
    return last, prove(draft, faults, loops)


def _begin(draft: Draft, faults: Faults, loops: Loops | None) -> None:
    """Write what each work-item does first."""
    onwards = draft.function.first.end
    cursor = draft.new_cursor()
    (body,), onwards.args = onwards.args, [cursor.block.label]
    faults.begin(cursor)
    places.tell_limits(draft, cursor)
    if loops:
        loops.look_at_start(cursor)
    cursor.emit(Op.BRANCH, body)
