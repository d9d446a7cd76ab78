vp_npu_program_test("a failed write says why, and leaves earlier results whole" test_failed_writes)
vp_npu_program_test("a signal leaves earlier results whole, and traces that open" test_signals)
vp_npu_program_test("two runs of the same input give the same bytes" test_same_bytes)
