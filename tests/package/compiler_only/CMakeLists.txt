cmake_minimum_required(VERSION 3.20)
project(compiler_only CXX)

find_package(vp_npu REQUIRED COMPONENTS compiler)
if(TARGET SystemC::systemc)
  message(FATAL_ERROR "The compiler has brought SystemC")
endif()
add_executable(compile compile.cpp)
target_link_libraries(compile PRIVATE vp_npu::compiler)
