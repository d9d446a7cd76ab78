cmake_minimum_required(VERSION 3.20)
project(models_only CXX)

find_package(vp_npu REQUIRED COMPONENTS models)
if(TARGET vp_npu::compiler OR TARGET PkgConfig::VP_NPU_TEXT OR TARGET Boost::headers)
  message(FATAL_ERROR "The models have brought more than they need")
endif()
# Shared, as platforms that load their models want it.
add_library(models_only SHARED models_only.cpp)
target_link_libraries(models_only PRIVATE vp_npu::models)
target_link_options(models_only PRIVATE LINKER:--no-undefined)
