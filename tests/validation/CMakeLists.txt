find_package(Python3 REQUIRED COMPONENTS Interpreter)

function(vp_npu_validation_test name check)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/check_presets.py
                                ${check} $<TARGET_FILE:vp_npu>)
  set_tests_properties(${name} PROPERTIES TIMEOUT 300
                       ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tools/validation)
endfunction()

vp_npu_validation_test("the silicon presets meet their targets on the published rows" presets)
vp_npu_validation_test("the fit finds a board's parameters from its figures" fit)
