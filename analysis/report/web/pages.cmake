# Builds each page from the files in this folder, as C strings, so that the program needs no files.
# The scripts are modules. A page lists all that it needs, imports first, and they are joined into
# one module without their import lines.
set(shared_scripts format dom packed paint axis tooltip metrics)
set(run_scripts fleet run_data run_steps series_data fault_hits view address run_logs run_groups
    run_summary run_text search run_lists chart time_chart time_charts period_costs series_charts
    gantt_layout
    gantt_paint gantt map_layout map_state map_colours map_paint map time_controls run)
set(study_scripts chart plot_scales plot sweep_data plan_answer plan_cost entries sweep
    comparison study)
set(collective_scripts fleet collective_data slice_layout slice_paint message_timeline pieces
    collective)

function(read_web_file name variable)
  set(file ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${name})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

# The library is one string, which page.c puts into the pages that have charts.
function(define_chart_library variable)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${CHART_JS} ${CHART_JS_LICENCE})
  file(READ ${CHART_JS} code)
  file(READ ${CHART_JS_LICENCE} licence)
  string(REPLACE "*/" "* /" licence "${licence}")
  string(REGEX REPLACE "\n//# sourceMappingURL[^\n]*" "" code "${code}")
  file(CONFIGURE OUTPUT chart.js @ONLY CONTENT "/*\n@licence@*/\n@code@")
  as_c_string(${CMAKE_CURRENT_BINARY_DIR}/chart.js library)
  set(${variable} "const char *const chart_library = ${library};\n" PARENT_SCOPE)
endfunction()

function(write_pages file)
  define_chart_library(definitions)
  read_web_file(style.css style)
  foreach(kind IN ITEMS run study collective)
    read_web_file(${kind}.html body)
    set(script "")
    set(library "")
    if(chart IN_LIST ${kind}_scripts)
      set(library "<script>%CHARTS%</script>\n")
    endif()
    foreach(name IN LISTS shared_scripts ${kind}_scripts)
      read_web_file(${name}.js module)
      string(REGEX REPLACE "\nimport [^;]*;" "" module "${module}")
      string(APPEND script "${module}\n")
    endforeach()
    configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/frame.html ${kind}.html @ONLY)
    as_c_string(${CMAKE_CURRENT_BINARY_DIR}/${kind}.html page)
    string(APPEND definitions "const char *const ${kind}_page = ${page};\n")
  endforeach()
  file(CONFIGURE OUTPUT ${file} @ONLY
       CONTENT "#include \"analysis/report/page/page.h\"\n\n@definitions@")
endfunction()
