# The algorithms across ranks reach MPI only through `Link`. The Python module has them with a Link over mpi4py, and
# libtreadle_distributed with one over MPI itself.
file(GLOB collectives CONFIGURE_DEPENDS src/distributed/*.cpp)
list(FILTER collectives EXCLUDE REGEX "/mpi\\.cpp$")
add_library(treadle_collectives OBJECT EXCLUDE_FROM_ALL ${collectives})
treadle_join_folders(treadle_collectives)
set_target_properties(treadle_collectives PROPERTIES POSITION_INDEPENDENT_CODE ON VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(treadle_collectives PRIVATE src)
target_link_libraries(treadle_collectives PRIVATE treadle ${fmt})

set(MPI_CXX_SKIP_MPICXX ON)
if(TREADLE_MPI STREQUAL AUTO)
  find_package(MPI 3 QUIET COMPONENTS CXX)
elseif(TREADLE_MPI)
  find_package(MPI 3 REQUIRED COMPONENTS CXX)
endif()
# A search that fails still makes the target MPI::MPI_CXX.
if(NOT TREADLE_MPI OR NOT MPI_CXX_FOUND)
  return()
endif()

add_library(treadle_distributed SHARED src/distributed/mpi.cpp $<TARGET_OBJECTS:treadle_collectives>)
add_library(treadle::distributed ALIAS treadle_distributed)
if(NOT PROJECT_IS_TOP_LEVEL AND NOT TREADLE_INSTALL)
  set_target_properties(treadle_distributed PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
target_include_directories(treadle_distributed PRIVATE src)
target_link_libraries(treadle_distributed PUBLIC treadle MPI::MPI_CXX PRIVATE ${fmt} ${CMAKE_DL_LIBS})
set_target_properties(treadle_distributed PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} EXPORT_NAME distributed INSTALL_RPATH $ORIGIN)
