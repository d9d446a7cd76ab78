cmake_minimum_required(VERSION 3.20)
project(bit_serial LANGUAGES CXX)

if(NOT TARGET vp_npu::models)
  find_package(vp_npu REQUIRED COMPONENTS models)
endif()

add_library(bit_serial MODULE bit_serial.cpp)
target_link_libraries(bit_serial PRIVATE vp_npu::models)

# A hardware file names its plug-ins from its own folder.
configure_file(bit_serial.json bit_serial.json COPYONLY)
