cmake_minimum_required(VERSION 3.20)
project(verilated_array LANGUAGES CXX)

if(NOT TARGET vp_npu::models)
  find_package(vp_npu REQUIRED COMPONENTS models)
endif()
find_package(verilator REQUIRED)

# Generated code is kept apart, so that warnings and lint apply only to ours.
add_library(systolic_array_rtl STATIC)
verilate(systolic_array_rtl SOURCES systolic_array.v VERILATOR_ARGS -Wall)
get_target_property(generated_headers systolic_array_rtl INTERFACE_INCLUDE_DIRECTORIES)
set_target_properties(systolic_array_rtl PROPERTIES POSITION_INDEPENDENT_CODE ON
                      EXPORT_COMPILE_COMMANDS OFF
                      INTERFACE_SYSTEM_INCLUDE_DIRECTORIES "${generated_headers}")

add_library(verilated_array MODULE array_driver.cpp verilated_array.cpp)
target_link_libraries(verilated_array PRIVATE vp_npu::models systolic_array_rtl)

configure_file(verilated_array.json verilated_array.json COPYONLY)
