file(GLOB plugin_sources CONFIGURE_DEPENDS plugin/*.c)
add_library(podsim_plugins STATIC ${plugin_sources})
target_link_libraries(podsim_plugins PUBLIC podsim_support PRIVATE ${CMAKE_DL_LIBS})

# Real runs need no SimGrid.
file(GLOB verify_sources CONFIGURE_DEPENDS verify/*.c)
add_library(podsim_verify STATIC ${verify_sources})
target_link_libraries(podsim_verify PUBLIC podsim_plugins)

file(GLOB engine_sources CONFIGURE_DEPENDS engine/*.c engine/*.cpp)
add_library(podsim_engine STATIC ${engine_sources})
target_link_libraries(podsim_engine PUBLIC podsim_support PRIVATE PkgConfig::SimGrid)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS graph/*.c network/*.c hardware/*.c workload/*.c metrics/*.c
     cluster/*.c trace/*.c scenario/*.c)
add_library(podsim_sim STATIC ${sources})
target_link_libraries(podsim_sim PUBLIC podsim_engine podsim_verify podsim_models PkgConfig::GSL)
