include(report/web/pages.cmake)
write_pages(${CMAKE_CURRENT_BINARY_DIR}/pages.c)

podsim_sources(sources)
add_library(podsim_analysis STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/pages.c)
target_compile_definitions(podsim_analysis PRIVATE PODSIM_VERSION="${PROJECT_VERSION}")
target_link_libraries(podsim_analysis PUBLIC podsim_sim)
