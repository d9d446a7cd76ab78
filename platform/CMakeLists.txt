if(text IN_LIST vp_npu_components)
  vp_npu_library(text FOLDERS platform/runtime platform/tensors EXCEPT "/runtime/device/"
                 LINKS vp_npu::compiler PkgConfig::VP_NPU_TEXT PkgConfig::VP_NPU_AUDIO)
endif()
if(runtime IN_LIST vp_npu_components)
  vp_npu_library(runtime FOLDERS platform/runtime/device platform/soc
                 LINKS vp_npu::text vp_npu::traces)
endif()
if(contract IN_LIST vp_npu_components)
  vp_npu_library(contract FOLDERS platform/contract LINKS vp_npu::runtime)
endif()
if(NOT program IN_LIST vp_npu_components)
  return()
endif()

find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS program_options)

# Most folders of the command line share their headers, so they are one unit.
vp_npu_sources(together "^/platform/cli/(scenario|schema|sweep)/" platform/cli)
vp_npu_join(together AS platform/cli)
vp_npu_sources(separate "" platform/cli/scenario platform/cli/schema platform/cli/sweep platform/sweep)
vp_npu_join(separate)
add_executable(vp_npu ${together} ${separate})
vp_npu_warnings(vp_npu)
# No time is spent here, and optimising it further would take a tenth of the build.
target_compile_options(vp_npu PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(vp_npu PRIVATE vp_npu::contract Boost::program_options)
set_target_properties(vp_npu PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The program finds the shipped workloads from where it is, so an installation can be moved.
file(RELATIVE_PATH installed_workloads ${CMAKE_INSTALL_FULL_BINDIR}
     ${CMAKE_INSTALL_FULL_DATADIR}/vp_npu/workloads)
target_compile_definitions(vp_npu PRIVATE VP_NPU_VERSION="${PROJECT_VERSION}"
                           VP_NPU_INSTALLED_WORKLOADS="${installed_workloads}")
if(NOT EXISTS ${PROJECT_BINARY_DIR}/workloads)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/workloads ${PROJECT_BINARY_DIR}/workloads SYMBOLIC)
endif()

if(VP_NPU_INSTALL)
  install(TARGETS vp_npu)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/workloads DESTINATION ${CMAKE_INSTALL_DATADIR}/vp_npu)
endif()
