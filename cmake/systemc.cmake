# Provides SystemC::systemc: the parent project's, else a CMake package's (3.0), else pkg-config's.
if(NOT TARGET SystemC::systemc)
  find_package(SystemCLanguage CONFIG QUIET)
endif()
if(NOT TARGET SystemC::systemc)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(VP_NPU_SYSTEMC REQUIRED IMPORTED_TARGET GLOBAL systemc>=2.3.4)
  add_library(SystemC::systemc ALIAS PkgConfig::VP_NPU_SYSTEMC)
  # The library's name-mangled ABI check follows the standard that it was built with.
  target_compile_definitions(PkgConfig::VP_NPU_SYSTEMC INTERFACE SC_CPLUSPLUS=201703L)
endif()
