add_subdirectory(clients)
foreach(target frozen_client frozen_plugin)
  vp_npu_warnings(${target})
  target_compile_options(${target} PRIVATE -O0)
endforeach()

vp_npu_program_test("the stored context, results and inputs still work" test_stored_files)
vp_npu_program_test("files carry format versions, and newer ones are refused" test_format_versions)
vp_npu_program_test("the frozen clients still work" test_clients
                    VP_NPU_CLIENTS=${CMAKE_CURRENT_BINARY_DIR}/clients)
