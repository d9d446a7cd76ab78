# Accellera's TLM examples are independent partners for the protocol tests. They are compiled from
# where they are installed. A folder that was named must have them.
set(VP_NPU_TLM_EXAMPLES "" CACHE PATH "SystemC's examples/tlm; by default Debian's, if installed")
set(examples /usr/share/doc/libsystemc/examples/tlm)
if(VP_NPU_TLM_EXAMPLES)
  set(examples ${VP_NPU_TLM_EXAMPLES})
endif()

if(NOT EXISTS ${examples}/common/src/lt_target.cpp)
  set(advice "Accellera's TLM examples are not in ${examples}: install libsystemc-doc, or set \
VP_NPU_TLM_EXAMPLES to examples/tlm in SystemC's sources")
  if(VP_NPU_TLM_EXAMPLES)
    message(FATAL_ERROR "${advice}")
  endif()
  message(WARNING "${advice}")
  add_test(NAME "Accellera's examples" COMMAND ${CMAKE_COMMAND} -E echo "${advice}")
  set_tests_properties("Accellera's examples" PROPERTIES SKIP_REGULAR_EXPRESSION "are not in")
  return()
endif()

set(theirs at_initiator_annotated at_initiator_explicit at_target_1_phase at_target_2_phase
    at_target_4_phase dmi_memory lt_dmi_initiator lt_dmi_target lt_initiator lt_synch_target
    lt_target lt_td_initiator memory report select_initiator traffic_generator)
list(TRANSFORM theirs REPLACE ".+" "${examples}/common/src/\\0.cpp")
add_library(accellera_examples STATIC ${theirs} ${examples}/at_ooo/src/at_target_ooo_2_phase.cpp)
target_include_directories(accellera_examples PRIVATE ${examples}/common/include
                           ${examples}/at_ooo/include)
target_compile_options(accellera_examples PRIVATE -O0 -w)
target_compile_definitions(accellera_examples PRIVATE SC_INCLUDE_DYNAMIC_PROCESSES)
target_link_libraries(accellera_examples PRIVATE SystemC::systemc)
set_target_properties(accellera_examples PROPERTIES EXPORT_COMPILE_COMMANDS OFF)  # not ours to lint

# Only these sources see the examples' headers, one of which hides the C library's <memory.h>.
vp_npu_sources(ours "" tests/accellera)
target_sources(vp_npu_tests PRIVATE ${ours})
set_source_files_properties(${ours} PROPERTIES COMPILE_OPTIONS
                            "-isystem${examples}/common/include;-isystem${examples}/at_ooo/include")
target_link_libraries(vp_npu_tests PRIVATE accellera_examples)
