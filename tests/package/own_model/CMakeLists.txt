cmake_minimum_required(VERSION 3.20)
project(own_model LANGUAGES CXX)

find_package(vp_npu REQUIRED COMPONENTS contract)
add_executable(own_model own_model.cpp)
target_link_libraries(own_model PRIVATE vp_npu::contract)
