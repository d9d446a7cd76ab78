function(vp_npu_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow
                         -Wno-missing-field-initializers $<$<BOOL:${VP_NPU_WERROR}>:-Werror>)
  # GCC takes a joined source for a header.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
endfunction()

# Every C and C++ source below the folders, less those that match `except`.
function(vp_npu_sources result except)
  set(sources)
  foreach(folder IN LISTS ARGN)
    file(GLOB_RECURSE found CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
         ${PROJECT_SOURCE_DIR}/${folder}/*.c ${PROJECT_SOURCE_DIR}/${folder}/*.cpp)
    list(APPEND sources ${found})
  endforeach()
  list(TRANSFORM sources PREPEND /)
  if(except)
    list(FILTER sources EXCLUDE REGEX "${except}")
  endif()
  list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR})
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# vp_npu_library(NAME [WHOLE] FOLDERS ... [EXCEPT REGEX] [LINKS ...]) defines vp_npu::NAME. If NAME
# is a component, it is installed too. WHOLE compiles it as one unit, so that its parts inline.
function(vp_npu_library name)
  cmake_parse_arguments(ARG "WHOLE" "EXCEPT" "FOLDERS;LINKS" ${ARGN})
  set(target vp_npu_${name})
  vp_npu_sources(sources "${ARG_EXCEPT}" ${ARG_FOLDERS})
  if(ARG_WHOLE)
    vp_npu_join(sources AS ${name})
  else()
    vp_npu_join(sources)
  endif()
  add_library(${target} STATIC ${sources})
  add_library(vp_npu::${name} ALIAS ${target})
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${vp_npu_headers}>
                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${target} PUBLIC ${ARG_LINKS})
  vp_npu_warnings(${target})
  vp_npu_sanitize_library(${name})
  # Plug-ins and shared SoC models link these. Without interposition, inlining is as in a program.
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON EXPORT_NAME ${name})
  target_compile_options(${target} PRIVATE -fno-semantic-interposition)

  if(VP_NPU_INSTALL AND name IN_LIST vp_npu_components)
    install(TARGETS ${target} EXPORT ${target})
    install(EXPORT ${target} NAMESPACE vp_npu:: DESTINATION ${vp_npu_package_folder})
  endif()
endfunction()
