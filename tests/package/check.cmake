# Builds this folder's project with GENERATOR, COMPILER and FLAGS under the working directory, and runs it.
# It gets Treadle from an installation of the build tree BUILD, or else by FetchContent from CHECKOUT. That compiles the
# whole library again, so it is only configured unless TREADLE_TEST_ALL=1. HIDE_MPI only configures, as if MPI
# were missing.
function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

set(prefix ${CMAKE_CURRENT_BINARY_DIR}/prefix)
set(outside ${CMAKE_CURRENT_BINARY_DIR}/outside)
file(REMOVE_RECURSE ${prefix} ${outside})
unset(ENV{DESTDIR})
unset(ENV{CMAKE_BUILD_TYPE})
if(BUILD)
  run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${prefix})
  set(origin -DCMAKE_PREFIX_PATH=${prefix})
else()
  set(origin -DCHECKOUT=${CHECKOUT})
endif()
if(HIDE_MPI)
  # Disabling the package would skip the search, whose failure leaves traces.
  set(hidden -DHIDE_MPI=ON -DMPI_SKIP_COMPILER_WRAPPER=ON -DMPI_SKIP_GUESSING=ON -DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON)
endif()
run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR} -B ${outside} -G ${GENERATOR} ${origin} ${hidden}
    -DCMAKE_CXX_COMPILER=${COMPILER} -DCMAKE_CXX_FLAGS=${FLAGS})
if(HIDE_MPI OR (NOT BUILD AND NOT "$ENV{TREADLE_TEST_ALL}" STREQUAL 1))
  return()
endif()

run(${CMAKE_COMMAND} --build ${outside})
run(${outside}/simulate)
if(EXISTS ${outside}/ranks OR EXISTS ${BUILD}/libtreadle_distributed.so)
  run(${outside}/ranks)
endif()
if(HAS_COMMAND)
  run(${prefix}/bin/treadle --version)
endif()
