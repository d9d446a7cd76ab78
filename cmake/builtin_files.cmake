# The shipped workloads and presets, as initialisers for models/arch/config/builtin_files.cpp.
function(vp_npu_embed_workloads folder)
  set(shipped ${PROJECT_SOURCE_DIR}/workloads)
  file(GLOB names CONFIGURE_DEPENDS RELATIVE ${shipped} ${shipped}/*.json ${shipped}/hardware/*.json)
  set(initialisers "")
  foreach(name IN LISTS names)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${shipped}/${name})
    file(READ ${shipped}/${name} text)
    string(APPEND initialisers "File{\"${name}\", R\"json(${text})json\"},\n")
  endforeach()
  vp_npu_write_if_changed(${folder}/builtin_files.inc "${initialisers}")
  set_source_files_properties(${PROJECT_SOURCE_DIR}/models/arch/config/builtin_files.cpp
                              PROPERTIES INCLUDE_DIRECTORIES ${folder})
endfunction()

# The report's style and scripts, as initialisers for traces/report/page.cpp.
function(vp_npu_embed_report folder)
  file(GLOB assets CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/traces/report/assets/*)
  set(initialisers "")
  foreach(asset IN LISTS assets)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${asset})
    get_filename_component(name ${asset} NAME)
    file(READ ${asset} text)
    string(APPEND initialisers "Asset{\"${name}\", R\"asset(${text})asset\"},\n")
  endforeach()
  vp_npu_write_if_changed(${folder}/report_assets.inc "${initialisers}")
  set_source_files_properties(${PROJECT_SOURCE_DIR}/traces/report/page.cpp
                              PROPERTIES INCLUDE_DIRECTORIES ${folder})
endfunction()
