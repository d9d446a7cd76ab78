vp_npu_program_test("docs: links and named commands exist" test_references)
vp_npu_program_test("docs: commands run as shown" test_commands VP_NPU_BUILD=${PROJECT_BINARY_DIR})
