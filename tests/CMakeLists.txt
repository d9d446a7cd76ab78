find_package(Catch2 REQUIRED)
find_package(rapidcheck REQUIRED)
include(Catch)

vp_npu_sources(sources "" tests/support tests/unit tests/system)
vp_npu_join(sources APART "/tests/support/|/(plugin|verilator)_test.cpp")
add_executable(vp_npu_tests ${sources})
vp_npu_warnings(vp_npu_tests)
# The code under test is optimised; optimising the assertions only slows the build.
target_compile_options(vp_npu_tests PRIVATE -O0)
set_source_files_properties(support/paths.cpp PROPERTIES COMPILE_DEFINITIONS
  "VP_NPU_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";VP_NPU_PROGRAM_DIR=\"$<TARGET_FILE_DIR:vp_npu>\"")
add_dependencies(vp_npu_tests vp_npu)
target_link_libraries(vp_npu_tests PRIVATE vp_npu::contract Catch2::Catch2 rapidcheck)
add_subdirectory(fuzz)
if(NOT VP_NPU_SANITIZE)
  include(accellera/accellera.cmake)
endif()
add_subdirectory(plugins)

# SystemC elaborates once per process, and CTest gives each test case its own.
catch_discover_tests(vp_npu_tests PROPERTIES TIMEOUT 300 ENVIRONMENT SYSTEMC_DISABLE_COPYRIGHT_MESSAGE=1)
if(VP_NPU_SANITIZE)
  return()
endif()
add_subdirectory(input)
add_subdirectory(package)
add_subdirectory(validation)

# vp_npu_program_test(NAME MODULE [VARIABLE=VALUE]...) runs a unittest module of the calling folder.
find_package(Python3 REQUIRED)
function(vp_npu_program_test name module)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest ${module})
  set(modules ${CMAKE_CURRENT_SOURCE_DIR}:${PROJECT_SOURCE_DIR}/tests/support)
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
  set_property(TEST ${name} PROPERTY ENVIRONMENT PYTHONPATH=${modules} VP_NPU=$<TARGET_FILE:vp_npu> ${ARGN})
endfunction()
add_subdirectory(compatibility)
add_subdirectory(failures)

add_executable(skeleton EXCLUDE_FROM_ALL bench/skeleton.cpp)
vp_npu_warnings(skeleton)
target_link_libraries(skeleton PRIVATE vp_npu::models)

# Each is a small program through which the conformance tests reach one part of the libraries.
vp_npu_sources(tool_sources "" tests/conformance/tools)
add_custom_target(conformance_tools)
foreach(source IN LISTS tool_sources)
  get_filename_component(tool ${source} NAME_WE)
  add_executable(${tool} EXCLUDE_FROM_ALL ${source})
  vp_npu_warnings(${tool})
  target_link_libraries(${tool} PRIVATE vp_npu::text)
  add_dependencies(conformance_tools ${tool})
endforeach()
