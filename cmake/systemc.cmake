# Provides SystemC::systemc: the parent project's, else a CMake package's (3.0), else pkg-config's.
# The installed package uses this file too. If there is no SystemC, there is no target.
if(NOT VP_NPU_SYSTEMC_TARGET AND TARGET systemc)
  set(VP_NPU_SYSTEMC_TARGET systemc)
endif()
if(NOT TARGET SystemC::systemc AND NOT VP_NPU_SYSTEMC_TARGET)
  find_package(SystemCLanguage CONFIG QUIET)
endif()
if(TARGET SystemC::systemc)
  return()
endif()

if(VP_NPU_SYSTEMC_TARGET)
  add_library(SystemC::systemc INTERFACE IMPORTED)
  target_link_libraries(SystemC::systemc INTERFACE ${VP_NPU_SYSTEMC_TARGET})
  return()
endif()

find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(VP_NPU_SYSTEMC QUIET IMPORTED_TARGET systemc>=2.3.4)
endif()
if(TARGET PkgConfig::VP_NPU_SYSTEMC)
  add_library(SystemC::systemc INTERFACE IMPORTED)
  target_link_libraries(SystemC::systemc INTERFACE PkgConfig::VP_NPU_SYSTEMC)
  # The library's name-mangled ABI check follows the standard that it was built with.
  target_compile_definitions(SystemC::systemc INTERFACE SC_CPLUSPLUS=201703L)
endif()
