find_package(Python3 REQUIRED COMPONENTS Interpreter)

function(vp_npu_input_test name python script)
  add_test(NAME ${name} COMMAND ${python} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300 ENVIRONMENT VP_NPU=$<TARGET_FILE:vp_npu>)
endfunction()

vp_npu_input_test("input: files read the same as editors and spreadsheets save them"
                  ${Python3_EXECUTABLE} check_forms.py)
vp_npu_input_test("input: a refusal names the limit" ${Python3_EXECUTABLE} check_limits.py)

# The system's package of the validator serves only the system's Python.
set(name "input: the schemas agree with the readers")
foreach(python /usr/bin/python3 ${Python3_EXECUTABLE})
  execute_process(COMMAND ${python} -c "import jsonschema" RESULT_VARIABLE lacks_it ERROR_QUIET)
  if(NOT lacks_it)
    vp_npu_input_test(${name} ${python} check_schemas.py)
    return()
  endif()
endforeach()
message(WARNING "Without Python's jsonschema, the schemas go untested")
vp_npu_input_test(${name} ${Python3_EXECUTABLE} check_schemas.py)
set_tests_properties(${name} PROPERTIES DISABLED ON)
