podsim_sources(sources)
# Plug-ins find every public function of libpodsim in the program, used or not, and nothing else.
add_executable(podsim_cli ${sources} $<TARGET_OBJECTS:podsim>)
target_link_options(podsim_cli PRIVATE LINKER:--dynamic-list=${CMAKE_CURRENT_SOURCE_DIR}/exports.list)
set_target_properties(podsim_cli PROPERTIES
  C_VISIBILITY_PRESET hidden OUTPUT_NAME podsim RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(podsim_cli PRIVATE PODSIM_VERSION="${PROJECT_VERSION}")
target_link_libraries(podsim_cli PRIVATE
  $<IF:$<TARGET_EXISTS:podsim_analysis>,podsim_analysis,podsim_sim>)
