# pip hides a prompt for a password, so the missing system packages are installed only for root, and else are named.
# The compiler is one of them, so this comes before project().
if(CMAKE_CXX_COMPILER)
  set(chosen_compiler CXX=${CMAKE_CXX_COMPILER})
endif()
execute_process(
  COMMAND ${CMAKE_COMMAND} -E env NO_SUDO=1 ${chosen_compiler} PYTHON=${Python_EXECUTABLE}
          bash ${CMAKE_CURRENT_LIST_DIR}/../tools/install-packages.sh wheel python
  RESULT_VARIABLE is_lacking)
if(is_lacking)
  message(WARNING "Looking for those packages where CMAKE_PREFIX_PATH points")
endif()
set(Boost_USE_STATIC_LIBS ON)
