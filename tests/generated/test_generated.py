from tests.generated.running import run_batch


def test_generated_kernels_match_gcc_or_raise_and_do_no_harm(device):
    outcomes = run_batch(range(36), device.id, pin_every=2)
    assert [outcome for outcome in outcomes if outcome.problem] == []
    assert {outcome.verdict for outcome in outcomes} == {"valid", "bounds", "other", "undefined"}
    assert any(outcome.is_pinned for outcome in outcomes)
