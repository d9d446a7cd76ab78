# What can be checked of the libraries without installing them. run.sh checks the rest.
find_package(Python3 REQUIRED)

set(examples ${PROJECT_SOURCE_DIR}/platform/examples)
add_subdirectory(${examples}/minimal minimal)
add_subdirectory(${examples}/shared_dram shared_dram)
add_executable(twin parent/twin.cpp)
target_include_directories(twin PRIVATE ${examples}/shared_dram)
target_link_libraries(twin PRIVATE vp_npu::runtime vp_npu::traces)
# These are here for the lint.
add_library(consumers OBJECT EXCLUDE_FROM_ALL compiler_only/compile.cpp models_only/models_only.cpp
            own_model/own_model.cpp)
target_link_libraries(consumers PRIVATE vp_npu::models)
add_library(planted STATIC planted.cpp)
target_link_libraries(planted PRIVATE vp_npu::models)
foreach(target minimal_soc shared_dram twin consumers planted)
  vp_npu_warnings(${target})
  target_compile_options(${target} PRIVATE -O0)
endforeach()

function(vp_npu_script_test name script)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endfunction()

set(libraries ${vp_npu_components})
list(REMOVE_ITEM libraries program contract runtime)  # these run simulations of their own
list(TRANSFORM libraries REPLACE "(.+)" "$<TARGET_FILE:vp_npu::\\1>")
vp_npu_script_test("the libraries leave the simulation and the process to their user"
                   check_symbols.py ${PROJECT_SOURCE_DIR} $<TARGET_FILE:planted> ${libraries})
vp_npu_script_test("an embedded NPU equals the stand-alone one, at any time resolution"
                   check_consumers.py twin $<TARGET_FILE:vp_npu> $<TARGET_FILE:twin>)
vp_npu_script_test("the minimal SoC gives the command line's tokens"
                   check_consumers.py minimal $<TARGET_FILE:vp_npu> $<TARGET_FILE:minimal_soc>)
vp_npu_script_test("two NPUs on one DRAM keep their own tokens and statistics"
                   check_consumers.py shared_dram $<TARGET_FILE:vp_npu> $<TARGET_FILE:shared_dram>)

find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(unicorn QUIET unicorn>=2.0.1)
endif()
find_program(RISCV_CLANG clang)
find_program(RISCV_LD riscv64-unknown-elf-ld)
if(unicorn_FOUND AND RISCV_CLANG AND RISCV_LD)
  add_subdirectory(${examples}/riscv riscv)
  vp_npu_warnings(riscv_soc)
  vp_npu_script_test("the driver gives the same tokens as RV32 code, from its interrupt handler"
                     check_consumers.py riscv $<TARGET_FILE:vp_npu> $<TARGET_FILE:riscv_soc>)
else()
  message(WARNING "The RV32 example needs Unicorn, clang and RISC-V binutils, and is not tested")
endif()
