cmake_minimum_required(VERSION 3.20)
project(shared_dram CXX)

if(NOT TARGET vp_npu::models)
  find_package(vp_npu REQUIRED COMPONENTS compiler driver models traces)
endif()
add_executable(shared_dram shared_dram.cpp)
target_link_libraries(shared_dram PRIVATE vp_npu::compiler vp_npu::driver vp_npu::models
                      vp_npu::traces)
