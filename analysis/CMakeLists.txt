include(report/web/pages.cmake)
write_pages(${CMAKE_CURRENT_BINARY_DIR}/pages.c)

target_sources(podsim_analysis_report_page PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/pages.c)
