# All of scenarios/ goes into the program, so that `podsim init` needs no files.
set(scenarios ${PROJECT_SOURCE_DIR}/scenarios)
file(GLOB_RECURSE paths CONFIGURE_DEPENDS RELATIVE ${scenarios} ${scenarios}/*)
list(FILTER paths EXCLUDE REGEX "(^|/)[.#]|~$") # what editors leave
foreach(path IN LISTS paths)
  file(SIZE ${scenarios}/${path} size)
  if(size GREATER 0)
    as_c_string(${scenarios}/${path} text)
    string(APPEND files "    {\"${path}\", ${text}, ${size}},\n")
  endif()
endforeach()
configure_file(bundle_files.c.in bundle_files.c @ONLY)

target_sources(podsim_cli_common PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/bundle_files.c)

# Plug-ins find every public function of libpodsim in the program, used or not, and nothing else.
add_executable(podsim_program main.c $<TARGET_OBJECTS:podsim>)
target_link_options(podsim_program PRIVATE LINKER:--dynamic-list=${CMAKE_CURRENT_SOURCE_DIR}/exports.list)
target_link_libraries(podsim_program PRIVATE podsim_cli)
set_target_properties(podsim_program PROPERTIES
  OUTPUT_NAME podsim RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
