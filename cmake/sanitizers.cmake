# VP_NPU_SANITIZE: one build for the tests under ASan and UBSan, and for the fuzzers. Its flags are
# chosen for a short build, so use it with a build type that adds none.

if(VP_NPU_SANITIZE)
  if(NOT CMAKE_CXX_COMPILER_ID MATCHES Clang)
    message(FATAL_ERROR "VP_NPU_SANITIZE needs clang; ./dev sanitize sets it up")
  endif()
  # What object-size and vptr would find is mostly a bad access, which ASan reports.
  set(vp_npu_sanitizers -fsanitize=address,undefined -fno-sanitize=object-size,vptr,function)
  add_compile_options(${vp_npu_sanitizers} -gline-tables-only -fno-omit-frame-pointer
                      -fno-sanitize-address-use-after-scope
                      -fsanitize-ignorelist=${CMAKE_CURRENT_LIST_DIR}/unsanitized.txt)
  add_compile_definitions(VP_NPU_SANITIZE)
  add_link_options(${vp_npu_sanitizers} -fuse-ld=lld)
endif()

function(vp_npu_sanitize_library name)
  if(NOT VP_NPU_SANITIZE)
    return()
  endif()
  if(name MATCHES "^(driver|arch|compiler|models|text|traces)$")
    target_compile_options(vp_npu_${name} PRIVATE -O1)
  endif()
  # Counters alone guide the fuzzers. Tracing comparisons too would slow the tests.
  if(name MATCHES "^(driver|arch|compiler|models|text)$")
    target_compile_options(vp_npu_${name} PRIVATE -fsanitize-coverage=inline-8bit-counters,pc-table)
    target_compile_definitions(vp_npu_${name} PRIVATE _GLIBCXX_ASSERTIONS)
  endif()
endfunction()
