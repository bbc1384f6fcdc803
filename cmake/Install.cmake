include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/treadle)
install(TARGETS treadle EXPORT treadle INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/treadle TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
if(TREADLE_BUILD_COMMAND)
  # The command finds its library under any prefix.
  file(RELATIVE_PATH to_library ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(treadle_command PROPERTIES INSTALL_RPATH $ORIGIN/${to_library})
  install(TARGETS treadle_command)
endif()

if(TARGET treadle_distributed)
  install(TARGETS treadle_distributed EXPORT treadle_distributed)
  install(EXPORT treadle_distributed NAMESPACE treadle:: FILE treadleDistributedTargets.cmake DESTINATION ${package_dir})
endif()

install(EXPORT treadle NAMESPACE treadle:: FILE treadleTargets.cmake DESTINATION ${package_dir})
install(FILES cmake/treadleConfig.cmake DESTINATION ${package_dir})
write_basic_package_version_file(treadleConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/treadleConfigVersion.cmake DESTINATION ${package_dir})
