# Each FOLDER/NAME_test.c is a program, and the test FOLDER.NAME. The folder's other C files are
# helpers, linked into each of its tests.

add_library(test_main OBJECT main.c)
target_include_directories(test_main PUBLIC ${PROJECT_SOURCE_DIR} . ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(test_main PUBLIC TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(test_main PUBLIC PkgConfig::Check)

# A folder links the lowest layer that it needs, which shows that the layer stands alone.
function(layer_under_test folder variable)
  if(folder MATCHES "^(device|queue)$")
    set(${variable} podsim PARENT_SCOPE)
  elseif(folder MATCHES "^(topology|select)$")
    set(${variable} podsim PkgConfig::Jansson PARENT_SCOPE) # to read the cases in data/
  elseif(folder MATCHES "^(support|models)$")
    set(${variable} podsim_${folder} PARENT_SCOPE)
  elseif(folder MATCHES "^(collective|runtime|verify)$")
    set(${variable} podsim_sim_verify PARENT_SCOPE)
  elseif(folder STREQUAL training)
    set(${variable} podsim_sim_workload_training PARENT_SCOPE)
  elseif(TARGET podsim_sim_${folder})
    set(${variable} podsim_sim_${folder} PARENT_SCOPE)
  else()
    set(${variable} podsim_analysis_${folder} PARENT_SCOPE)
  endif()
endfunction()

function(add_check_tests folder)
  layer_under_test(${folder} libraries)
  file(GLOB tests CONFIGURE_DEPENDS ${folder}/*_test.c)
  file(GLOB helpers CONFIGURE_DEPENDS ${folder}/*.c)
  list(REMOVE_ITEM helpers ${tests})
  if(helpers)
    add_library(${folder}_helpers OBJECT ${helpers})
    target_link_libraries(${folder}_helpers PRIVATE test_main ${libraries})
    list(APPEND libraries ${folder}_helpers)
  endif()

  foreach(source IN LISTS tests)
    get_filename_component(program ${source} NAME_WE)
    string(REGEX REPLACE "_test$" "" name ${program})
    add_executable(${folder}_${program} ${source})
    target_link_libraries(${folder}_${program} PRIVATE test_main ${libraries})
    add_test(NAME ${folder}.${name} COMMAND ${folder}_${program})
  endforeach()
endfunction()

file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.c)
list(TRANSFORM folders REPLACE "/.*" "")
list(REMOVE_DUPLICATES folders)
foreach(folder IN LISTS folders)
  add_check_tests(${folder})
endforeach()

add_subdirectory(fuzz)

add_executable(select_bench bench/select_bench.c)
target_link_libraries(select_bench PRIVATE podsim)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME layers COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/layers.py
                             ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/layers.tsv)

# Each cli/test_NAME.py drives the program from outside, as the test cli.NAME.
file(GLOB scripts CONFIGURE_DEPENDS cli/test_*.py)
if(PODSIM_SANITIZE)
  list(FILTER scripts EXCLUDE REGEX test_firefox) # the same pages are made for Chromium
endif()
foreach(script IN LISTS scripts)
  get_filename_component(module ${script} NAME_WE)
  string(REGEX REPLACE "^test_" "cli." name ${module})
  add_test(NAME ${name} COMMAND Python3::Interpreter -m unittest ${module}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/cli)
  set_tests_properties(${name} PROPERTIES
    TIMEOUT 600 ENVIRONMENT "PODSIM=$<TARGET_FILE:podsim_program>;PYTHONDONTWRITEBYTECODE=1")
endforeach()

# The longest start first, so that no core waits for one of them at the end.
set_tests_properties(cli.timing_methods cli.worked_pages cli.validation cli.plan PROPERTIES COST 100)
