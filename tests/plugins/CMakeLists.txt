# The example plug-ins, and libraries with planted mistakes.
add_subdirectory(${PROJECT_SOURCE_DIR}/platform/examples/plugin bit_serial)
add_library(copies MODULE copies.cpp)
target_link_libraries(copies PRIVATE vp_npu::models)
add_library(no_entry MODULE no_entry.c)
set(plugins bit_serial copies no_entry)
set_property(SOURCE ../system/plugin_test.cpp TARGET_DIRECTORY vp_npu_tests PROPERTY COMPILE_DEFINITIONS
  "VP_NPU_TEST_PLUGINS=\"'$<TARGET_FILE:bit_serial>' '$<TARGET_FILE:copies>' '$<TARGET_FILE:no_entry>'\"")

find_package(verilator QUIET)
if(verilator_FOUND)
  add_subdirectory(${PROJECT_SOURCE_DIR}/platform/examples/verilator verilator)
  list(APPEND plugins verilated_array)
  set_property(SOURCE ../system/verilator_test.cpp TARGET_DIRECTORY vp_npu_tests PROPERTY COMPILE_DEFINITIONS
    "VP_NPU_VERILATED_HARDWARE=\"'${CMAKE_CURRENT_BINARY_DIR}/verilator/verilated_array.json'\"")
endif()

foreach(plugin IN LISTS plugins)
  vp_npu_warnings(${plugin})
endforeach()
add_dependencies(vp_npu_tests ${plugins})
