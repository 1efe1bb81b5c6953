# libpodsim links nothing of the simulator, and cannot include it.
podsim_sources(sources)
add_library(podsim STATIC ${sources})
add_library(podsim::podsim ALIAS podsim)
set_target_properties(podsim PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_compile_options(podsim PRIVATE -fno-semantic-interposition)
target_include_directories(podsim PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE .)
target_link_libraries(podsim PUBLIC Threads::Threads m)

# At -O2, GCC vectorises loops of unknown length only when it is asked. This links no OpenMP.
set_source_files_properties(collective/kernel.c PROPERTIES COMPILE_OPTIONS -fopenmp-simd)
# Every job goes through these loops over its chips, and GCC's pragmas sum up their results slowly.
set_source_files_properties(select/allocation.c select/bits.c select/place.c select/space.c PROPERTIES
  COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)
