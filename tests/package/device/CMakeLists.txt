cmake_minimum_required(VERSION 3.20)
project(conversation CXX)

find_package(vp_npu REQUIRED COMPONENTS runtime)
add_executable(conversation conversation.cpp)
target_link_libraries(conversation PRIVATE vp_npu::runtime)
