cmake_minimum_required(VERSION 3.20)
project(riscv_soc CXX)

if(NOT TARGET vp_npu::models)
  find_package(vp_npu REQUIRED COMPONENTS compiler models)
endif()
find_package(PkgConfig REQUIRED)
pkg_check_modules(unicorn REQUIRED IMPORTED_TARGET unicorn>=2.0.1)
find_program(RISCV_CLANG clang REQUIRED)
find_program(RISCV_LD riscv64-unknown-elf-ld REQUIRED)
find_program(RISCV_OBJCOPY riscv64-unknown-elf-objcopy REQUIRED)
set(VP_NPU_SOURCES ${CMAKE_CURRENT_SOURCE_DIR}/../../.. CACHE PATH "The folder that has firmware/")

# The driver's own sources, and the example's firmware.
file(GLOB sources CONFIGURE_DEPENDS ${VP_NPU_SOURCES}/firmware/*.c firmware/*.c)
file(GLOB headers CONFIGURE_DEPENDS ${VP_NPU_SOURCES}/firmware/*.h firmware/*.h)
set(script ${CMAKE_CURRENT_SOURCE_DIR}/firmware/link.ld)
set(image ${CMAKE_CURRENT_BINARY_DIR}/firmware.bin)
set(objects)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  add_custom_command(OUTPUT ${name}.o DEPENDS ${source} ${headers}
    COMMAND ${RISCV_CLANG} --target=riscv32 -march=rv32imf -mabi=ilp32f -mno-relax -std=c11 -O2
            -ffreestanding -Wall -Wextra -I${VP_NPU_SOURCES} -c ${source} -o ${name}.o)
  list(APPEND objects ${name}.o)
endforeach()
add_custom_command(OUTPUT ${image} DEPENDS ${objects} ${script}
  COMMAND ${RISCV_LD} -m elf32lriscv --no-warn-rwx-segments -T ${script} ${objects} -o firmware.elf
  COMMAND ${RISCV_OBJCOPY} -O binary firmware.elf ${image})
add_custom_target(riscv_firmware DEPENDS ${image})

# Unicorn is under the GPLv2, so only this program links it.
add_executable(riscv_soc riscv_soc.cpp cpu.cpp)
target_compile_definitions(riscv_soc PRIVATE FIRMWARE_IMAGE="${image}")
target_link_libraries(riscv_soc PRIVATE vp_npu::compiler vp_npu::models PkgConfig::unicorn)
add_dependencies(riscv_soc riscv_firmware)
