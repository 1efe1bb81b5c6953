target_compile_definitions(podsim_support PUBLIC PODSIM_VERSION="${PROJECT_VERSION}")
target_include_directories(podsim_support PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(podsim_support
  PUBLIC podsim PkgConfig::Jansson PkgConfig::GLib
  PRIVATE PkgConfig::Zlib PkgConfig::GSL PkgConfig::ICU)
