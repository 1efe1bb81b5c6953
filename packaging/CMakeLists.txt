include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# The man page and the completions are written from the program's own tables. Whoever builds the
# program gets them too, and so can install.
podsim_sources(sources)
add_executable(write_manual ${sources})
target_link_libraries(write_manual PRIVATE podsim_cli)
set(manual podsim.1 podsim.bash podsim.zsh podsim.fish reference.md)
add_custom_command(OUTPUT ${manual} COMMAND write_manual DEPENDS write_manual
                   COMMENT "Writing the man page, the completions and the reference")
add_custom_target(manual DEPENDS ${manual})
add_dependencies(podsim_program manual)

set(made ${CMAKE_CURRENT_BINARY_DIR})
set(share ${CMAKE_INSTALL_DATADIR})

# The program still finds a SimGrid that lives outside the system's folders.
set_target_properties(podsim_program PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS podsim_program)
install(FILES ${made}/podsim.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES podsim-results.5 DESTINATION ${CMAKE_INSTALL_MANDIR}/man5)
install(FILES ${made}/podsim.bash DESTINATION ${share}/bash-completion/completions RENAME podsim)
install(FILES ${made}/podsim.zsh DESTINATION ${share}/zsh/site-functions RENAME _podsim)
install(FILES ${made}/podsim.fish DESTINATION ${share}/fish/vendor_completions.d)
install(FILES ../schema/scenario.schema.json DESTINATION ${share}/podsim)

# Laid out as in the checkout, so that the pages' links and commands hold.
install(FILES ../README.md ../CHANGELOG.md TYPE DOC)
install(FILES ${CHART_JS_LICENCE} TYPE DOC RENAME chart.js.copyright)
install(DIRECTORY ../docs ../examples ../scenarios ../schema TYPE DOC
        REGEX "/(CMakeLists.txt|images/.*[.]py|__pycache__|[.][^/]*)$" EXCLUDE)
install(FILES ../models/families/README.md DESTINATION ${CMAKE_INSTALL_DOCDIR}/models/families)
install(DIRECTORY ../validation TYPE DOC FILES_MATCHING REGEX "[.](csv|json)$" PATTERN __pycache__ EXCLUDE
        REGEX "/[.][^/]*$" EXCLUDE)

# Both descriptions of libpodsim find it from where they lie, so the tree may be moved.
set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/podsim)
install(TARGETS podsim EXPORT podsim INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ../src/include/podsim TYPE INCLUDE FILES_MATCHING PATTERN *.h)
install(EXPORT podsim NAMESPACE podsim:: FILE podsimTargets.cmake DESTINATION ${config_folder})
write_basic_package_version_file(podsimConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES podsimConfig.cmake ${made}/podsimConfigVersion.cmake DESTINATION ${config_folder})

file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(podsim.pc.in podsim.pc @ONLY)
install(FILES ${made}/podsim.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

include(Debian.cmake)
