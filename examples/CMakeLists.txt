# Examples link libpodsim alone, as a user's program would.
add_executable(example_all_reduce all_reduce.c)
target_link_libraries(example_all_reduce PRIVATE podsim)

if(BUILD_TESTING)
  add_test(NAME examples.all_reduce COMMAND example_all_reduce)
  # Chips 0, 3, 4, 5 and 6 are chosen, and their numbers add up to 18.
  set_tests_properties(examples.all_reduce PROPERTIES
    PASS_REGULAR_EXPRESSION "^(rank [0-4] on chip [03-6] holds 18, by [a-z_]+\n)+$")
endif()

# Plug-ins link nothing: the program that loads them has libpodsim's functions.
file(GLOB plugins CONFIGURE_DEPENDS plugins/*.c)
foreach(source IN LISTS plugins)
  get_filename_component(name ${source} NAME_WE)
  add_library(example_${name} MODULE ${source})
  set_target_properties(example_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name})
  target_include_directories(example_${name} PRIVATE ${PROJECT_SOURCE_DIR}/src/include)
endforeach()
