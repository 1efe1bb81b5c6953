# Builds each page from the files in this folder, as C strings, so that the program needs no files.
# The scripts are modules. A page lists all that it needs, imports first, and they are joined into
# one module without their import lines.
set(shared_scripts format dom packed paint axis tooltip metrics)
set(run_scripts fleet run_data view run_logs run_summary time_charts gantt_layout run_text
    gantt_paint gantt map_layout map_state map_colours map_paint map run)
set(study_scripts plot_scales plot sweep_data plan_answer sweep comparison study)
set(collective_scripts fleet collective_data slice_layout slice_paint message_timeline collective)

function(read_web_file name variable)
  set(file ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${name})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

# In pieces, since C promises string literals of only 4,095 bytes.
function(as_c_pieces text variable)
  string(HEX "${text}" hex)
  string(REPEAT "." 256 piece)
  string(REGEX REPLACE "(${piece})" "\\1\",\n\"" hex "${hex}")
  string(REGEX REPLACE "([0-9a-f][0-9a-f])" "\\\\x\\1" escaped "${hex}")
  set(${variable} "(const char *const[]){\n\"${escaped}\", NULL}" PARENT_SCOPE)
endfunction()

function(page_definition kind variable)
  read_web_file(frame.html frame)
  read_web_file(style.css style)
  read_web_file(${kind}.html body)
  foreach(name IN LISTS shared_scripts ${kind}_scripts)
    read_web_file(${name}.js module)
    string(REGEX REPLACE "\nimport [^;]*;" "" module "${module}")
    string(APPEND script "${module}\n")
  endforeach()
  string(CONFIGURE "${frame}" page @ONLY)
  string(REGEX MATCH "^(.*)%TITLE%(.*)%DATA%(.*)$" page "${page}")
  set(before_title "${CMAKE_MATCH_1}")
  set(before_data "${CMAKE_MATCH_2}")
  set(after_data "${CMAKE_MATCH_3}")
  foreach(part IN ITEMS before_title before_data after_data)
    as_c_pieces("${${part}}" pieces)
    string(APPEND parts "${pieces},\n")
  endforeach()
  set(${variable} "const struct page ${kind}_page = {\n${parts}};\n" PARENT_SCOPE)
endfunction()

function(write_pages file)
  foreach(kind IN ITEMS run study collective)
    page_definition(${kind} definition)
    string(APPEND definitions "${definition}")
  endforeach()
  file(CONFIGURE OUTPUT ${file} @ONLY
       CONTENT "#include \"analysis/report/page/page.h\"\n\n@definitions@")
endfunction()
