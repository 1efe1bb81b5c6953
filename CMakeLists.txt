cmake_minimum_required(VERSION 3.20)
project(podsim VERSION 0.1.0 DESCRIPTION "Discrete-event simulator of TPU pods" LANGUAGES C CXX)

option(PODSIM_WERROR "Treat warnings as errors" OFF)
option(PODSIM_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(PODSIM_FUZZ "Build the fuzzers in tests/fuzz, with Clang" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

include(CTest)
include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(src)
include(cmake/Layers.cmake)
# These add generated sources and settings to their layers.
add_subdirectory(support)
add_subdirectory(models)
add_subdirectory(sim/program/chakra)
add_subdirectory(analysis)
add_subdirectory(cli)
add_subdirectory(examples)
add_subdirectory(packaging)

if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
