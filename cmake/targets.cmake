function(vp_npu_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow
                         -Wno-missing-field-initializers $<$<BOOL:${VP_NPU_WERROR}>:-Werror>)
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

# vp_npu_library(NAME FOLDERS ... [EXCEPT REGEX] [LINKS ...]) defines vp_npu::NAME.
function(vp_npu_library name)
  cmake_parse_arguments(ARG "" "EXCEPT" "FOLDERS;LINKS" ${ARGN})
  vp_npu_sources(sources "${ARG_EXCEPT}" ${ARG_FOLDERS})
  add_library(vp_npu_${name} STATIC ${sources})
  add_library(vp_npu::${name} ALIAS vp_npu_${name})
  target_include_directories(vp_npu_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(vp_npu_${name} PUBLIC ${ARG_LINKS})
  vp_npu_warnings(vp_npu_${name})
endfunction()
