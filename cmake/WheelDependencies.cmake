# pip hides a prompt for a password, so the missing system packages are installed only for root, and else are named.
execute_process(
  COMMAND ${CMAKE_COMMAND} -E env NO_SUDO=1 CXX=${CMAKE_CXX_COMPILER} PYTHON=${Python_EXECUTABLE}
          bash ${PROJECT_SOURCE_DIR}/tools/install-packages.sh libraries python
  RESULT_VARIABLE is_lacking)
if(is_lacking)
  message(WARNING "Looking for those packages where CMAKE_PREFIX_PATH points")
endif()
set(Boost_USE_STATIC_LIBS ON)
