cmake_minimum_required(VERSION 3.20)
project(minimal_soc CXX)

if(NOT TARGET vp_npu::models)
  find_package(vp_npu REQUIRED COMPONENTS compiler driver models traces)
endif()
add_executable(minimal_soc minimal_soc.cpp)
target_link_libraries(minimal_soc PRIVATE vp_npu::compiler vp_npu::driver vp_npu::models
                      vp_npu::traces)
