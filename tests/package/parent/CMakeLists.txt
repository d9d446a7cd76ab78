# A project that has vp_npu as a subdirectory, and a SystemC target of its own.
cmake_minimum_required(VERSION 3.20)
project(parent C CXX)

find_package(PkgConfig REQUIRED)
pkg_check_modules(KERNEL REQUIRED IMPORTED_TARGET systemc)
add_library(systemc INTERFACE)
target_link_libraries(systemc INTERFACE PkgConfig::KERNEL)
target_compile_definitions(systemc INTERFACE SC_CPLUSPLUS=201703L)

get_filename_component(vp_npu_folder ../../.. ABSOLUTE)
add_subdirectory(${vp_npu_folder} vp_npu EXCLUDE_FROM_ALL)

add_executable(twin twin.cpp)
target_compile_features(twin PRIVATE cxx_std_20)
target_compile_options(twin PRIVATE -Wall -Wextra -Wpedantic -Werror)
target_include_directories(twin PRIVATE ${vp_npu_folder}/platform/examples/shared_dram)
target_link_libraries(twin PRIVATE vp_npu::compiler vp_npu::driver vp_npu::models vp_npu::runtime
                      vp_npu::traces)

# Only the parent's own target gives this, and only to those who are not part of vp_npu.
target_compile_definitions(systemc INTERFACE
  $<$<STREQUAL:$<TARGET_PROPERTY:NAME>,twin>:HAS_PARENTS_SYSTEMC>)
target_compile_definitions(twin PRIVATE IS_OUTSIDE)
