# The targets go into the tests, which replay the corpus, and with VP_NPU_SANITIZE into libFuzzer.
vp_npu_sources(sources "/engine/|_test.cpp" tests/fuzz)
vp_npu_join(sources)
add_library(fuzz_targets OBJECT ${sources})
target_sources(vp_npu_tests PRIVATE corpus_test.cpp)
target_link_libraries(vp_npu_tests PRIVATE fuzz_targets)

vp_npu_sources(sources "" tests/fuzz/engine)
vp_npu_join(sources)
add_library(fuzz_engine OBJECT EXCLUDE_FROM_ALL ${sources})

foreach(target fuzz_targets fuzz_engine)
  vp_npu_warnings(${target})
  target_compile_options(${target} PRIVATE $<IF:$<BOOL:${VP_NPU_SANITIZE}>,-O1,-O0>)
  target_link_libraries(${target} PRIVATE vp_npu::text vp_npu::traces)
endforeach()

if(VP_NPU_SANITIZE)
  add_executable(vp_npu_fuzz EXCLUDE_FROM_ALL
                 ../support/paths.cpp ../system/workspace.cpp ../unit/npu/npu_rig.cpp)
  target_compile_definitions(vp_npu_fuzz PRIVATE VP_NPU_SOURCE_DIR="" VP_NPU_PROGRAM_DIR="")
  target_link_libraries(vp_npu_fuzz PRIVATE fuzz_engine fuzz_targets vp_npu::text vp_npu::traces)
  target_link_options(vp_npu_fuzz PRIVATE -fsanitize=fuzzer)
  set_target_properties(vp_npu_fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
