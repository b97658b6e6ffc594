# The program holds the worker's sources and the report's page, so it needs no other file and can be moved.
include(GNUInstallDirs)
set(data ${CMAKE_INSTALL_DATADIR})

set_target_properties(gauntlet PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)  # a site's MPI is rarely in /usr/lib
install(TARGETS gauntlet)
install(DIRECTORY ci docs matrices schemas DESTINATION ${data}/gauntlet USE_SOURCE_PERMISSIONS)
install(FILES README.md CHANGELOG.md DESTINATION ${data}/gauntlet)
install(FILES scripts/completion.bash DESTINATION ${data}/bash-completion/completions RENAME gauntlet)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME gauntlet)
set(CPACK_PACKAGE_CONTACT "The Gauntlet project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Runs a matrix of GPU configurations under MPI")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "g++")  # the host compiler for workers
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS openmpi-bin)
include(CPack)
