# The installed headers and CMake package, and the Debian package of the whole installation.
include(CMakePackageConfigHelpers)

install(DIRECTORY ${vp_npu_headers}/vp_npu TYPE INCLUDE)
write_basic_package_version_file(vp_npuConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/vp_npuConfig.cmake cmake/components.cmake cmake/systemc.cmake
              ${PROJECT_BINARY_DIR}/vp_npuConfigVersion.cmake
        DESTINATION ${vp_npu_package_folder})

if(vp_npu_is_top_level)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_NAME vp-npu)
  set(CPACK_PACKAGE_CONTACT "The vp_npu project")
  set(CPACK_PACKAGE_DESCRIPTION
      "The simulator with its static compiler, and the libraries that put the NPU into another SoC.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION electronics)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # The program runs without these; building against the libraries takes them.
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
      "libsystemc-dev, nlohmann-json3-dev, libfmt-dev, libhwy-dev, libpcre2-dev, libutf8proc-dev, libsndfile1-dev, libsoxr-dev, pkg-config")
  include(CPack)
endif()
