# Frozen: a change that needs an edit in this folder breaks somebody's program too.
cmake_minimum_required(VERSION 3.20)
project(frozen_clients LANGUAGES C CXX)

if(NOT TARGET vp_npu::runtime)
  find_package(vp_npu REQUIRED COMPONENTS driver compiler models traces runtime)
endif()

add_executable(frozen_client client.cpp firmware.c register_map.c)
target_link_libraries(frozen_client PRIVATE vp_npu::driver vp_npu::compiler vp_npu::models
                      vp_npu::traces vp_npu::runtime)

add_library(frozen_plugin MODULE plugin.cpp)
target_link_libraries(frozen_plugin PRIVATE vp_npu::models)
