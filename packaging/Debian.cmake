# The Debian package that `cpack` makes.
set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "podsim maintainers")
set(CPACK_PACKAGE_DESCRIPTION
"Real selection, queueing and collective algorithms run against simulated chips
and links, while a scenario injects failures, health drops and load. The
package also holds libpodsim, which runs those algorithms on real data.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, gcc, libc6-dev, pkgconf")

# The dependencies are read from the program, so they are right for the release that built it.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/DebianLayout.cmake)
include(CPack)
