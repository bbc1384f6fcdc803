cmake_minimum_required(VERSION 3.22)
if(SKBUILD)
  include(cmake/WheelDependencies.cmake)
endif()
project(treadle VERSION 0.1.0 DESCRIPTION "Fused parallel algorithms for CUDA, OpenCL and the CPU" LANGUAGES CXX)

option(TREADLE_BUILD_TESTS "Build the tests" OFF)
option(TREADLE_BUILD_COMMAND "Build the treadle command" ${PROJECT_IS_TOP_LEVEL})
option(TREADLE_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(TREADLE_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(TREADLE_BUILD_PYTHON "Build the Python package's module" OFF)
set(TREADLE_MPI AUTO CACHE STRING "Build treadle::distributed: ON, OFF, or AUTO for wherever MPI is found")
option(TREADLE_INSTALL "Make install rules" ${PROJECT_IS_TOP_LEVEL})
option(TREADLE_WARNINGS_AS_ERRORS "Fail the build on a warning" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
# A project that includes this one may hide its own symbols, but the library marks none for export.
if(CMAKE_CXX_VISIBILITY_PRESET)
  set(CMAKE_CXX_VISIBILITY_PRESET default)
endif()
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wall> $<$<COMPILE_LANGUAGE:CXX>:-Wextra>
                    $<$<COMPILE_LANGUAGE:CXX>:-Wno-missing-field-initializers> $<$<COMPILE_LANGUAGE:CXX>:-Wno-sign-compare>
                    $<$<AND:$<COMPILE_LANGUAGE:CXX>,$<BOOL:${TREADLE_WARNINGS_AS_ERRORS}>>:-Werror>)
# GCC 13 takes a reference from a temporary Device or DType to dangle, though what they stand for is never destroyed.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-dangling-reference>)
endif()

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
set(fmt $<IF:$<BOOL:${SKBUILD}>,fmt::fmt-header-only,fmt::fmt>)
find_package(Boost 1.71 CONFIG REQUIRED COMPONENTS context)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_path(OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)
find_path(EIGEN_INCLUDE_DIR Eigen/SVD PATH_SUFFIXES eigen3 REQUIRED)

include(cmake/Embed.cmake)
include(cmake/Unity.cmake)
file(GLOB preludes CONFIGURE_DEPENDS src/lang/prelude/*.h)
treadle_embed(${PROJECT_BINARY_DIR}/generated/preludes.inc ${preludes})
add_custom_target(treadle_generated DEPENDS ${PROJECT_BINARY_DIR}/generated/preludes.inc)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER sources EXCLUDE REGEX "/src/distributed/[^/]*$")
add_library(treadle SHARED ${sources})
add_dependencies(treadle treadle_generated)
treadle_join_folders(treadle)
add_library(treadle::treadle ALIAS treadle)
target_compile_features(treadle PUBLIC cxx_std_20)
target_compile_definitions(treadle PRIVATE TREADLE_VERSION="${PROJECT_VERSION}")
target_include_directories(treadle
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  PRIVATE src ${PROJECT_BINARY_DIR}/generated ${XXHASH_INCLUDE_DIR} ${OPENCL_INCLUDE_DIR})
target_link_libraries(treadle PRIVATE ${fmt} Boost::context Threads::Threads ${CMAKE_DL_LIBS})
# Calls within the library bind directly, which a warm launch notices. Worker threads outlive any dlclose.
target_compile_options(treadle PRIVATE -fno-semantic-interposition -fvisibility-inlines-hidden)
target_link_options(treadle PRIVATE LINKER:-Bsymbolic-functions LINKER:-z,nodelete)
set_target_properties(treadle PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# Unoptimised, the simulator is four times slower, which is felt most by those who debug with it.
if(CMAKE_BUILD_TYPE MATCHES "^(Debug|Sanitize)$")
  file(GLOB simulator CONFIGURE_DEPENDS src/runtime/backends/sim/*.cpp src/runtime/backends/host/fiber.cpp)
  set_source_files_properties(${simulator} PROPERTIES COMPILE_OPTIONS -O2)
endif()

# Unoptimised, Eigen is a hundred times slower.
set_source_files_properties(src/fmm/dense.cpp PROPERTIES
  COMPILE_OPTIONS "-O2;-g0;-isystem${EIGEN_INCLUDE_DIR}" SKIP_UNITY_BUILD_INCLUSION ON)

# NVTX is optional and header-only. Its folder is searched last, since CUDA ships its own copies of other headers.
find_path(NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES include)
if(NVTX_INCLUDE_DIR)
  set_source_files_properties(src/runtime/nvtx.cpp PROPERTIES
    COMPILE_DEFINITIONS TREADLE_HAS_NVTX COMPILE_OPTIONS "-idirafter${NVTX_INCLUDE_DIR}")
endif()

include(cmake/Distributed.cmake)
if(TREADLE_BUILD_COMMAND OR TREADLE_BUILD_PYTHON)
  add_subdirectory(cli)
endif()
if(TREADLE_INSTALL)
  include(cmake/Install.cmake)
endif()
if(TREADLE_BUILD_PYTHON)
  find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
  add_subdirectory(python)
endif()
if(TREADLE_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
if(TREADLE_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(TREADLE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
