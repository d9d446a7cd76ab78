cmake_minimum_required(VERSION 3.20)
project(vp_npu VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "A SystemC/TLM-2.0 virtual platform of a mobile NPU")

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" vp_npu_is_top_level)
option(VP_NPU_BUILD_TESTS "Build the tests" ${vp_npu_is_top_level})
option(VP_NPU_WERROR "Treat compiler warnings as errors" OFF)

if(vp_npu_is_top_level AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
if(NOT DEFINED CMAKE_CXX_STANDARD)
  set(CMAKE_CXX_STANDARD 17)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(GNUInstallDirs)
include(cmake/targets.cmake)
include(cmake/systemc.cmake)
find_package(fmt REQUIRED)
find_package(hwy 1.0 REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS program_options)

vp_npu_library(driver FOLDERS firmware)
target_compile_options(vp_npu_driver PRIVATE -ffreestanding)
vp_npu_library(arch FOLDERS models/arch models/numerics
               LINKS vp_npu::driver fmt::fmt hwy::hwy nlohmann_json::nlohmann_json)
vp_npu_library(compiler FOLDERS compiler LINKS vp_npu::arch Boost::headers)
vp_npu_library(models FOLDERS models EXCEPT "/models/(arch|numerics)/"
               LINKS vp_npu::arch SystemC::systemc)
target_compile_definitions(vp_npu_models PUBLIC SC_INCLUDE_DYNAMIC_PROCESSES)
vp_npu_library(traces FOLDERS traces LINKS vp_npu::models)
add_subdirectory(platform)

if(VP_NPU_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
