include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/treadle)
install(TARGETS treadle EXPORT treadle INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/treadle TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

# Every dependency is private to the shared library, so the exported target is the whole configuration.
install(EXPORT treadle NAMESPACE treadle:: FILE treadleConfig.cmake DESTINATION ${package_dir})
write_basic_package_version_file(treadleConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/treadleConfigVersion.cmake DESTINATION ${package_dir})
