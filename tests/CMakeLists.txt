find_package(GTest REQUIRED)

# Tests spend their time in kernels, so optimising their own code would only slow the build.
add_compile_options(-O0)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(treadle_test_support STATIC ${support})
target_include_directories(treadle_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(treadle_test_support PUBLIC TREADLE_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(treadle_test_support PUBLIC treadle fmt::fmt GTest::gmock GTest::gtest)
# Parsing these takes nearly half of a test's compile time.
target_precompile_headers(treadle_test_support PRIVATE <gmock/gmock.h> <random> <treadle/treadle.hpp>)

# The ways to run a suite. Without a GPU, `cuda` is skipped, and `sim` compiles each kernel's CUDA form instead.
# Compiles take nearly all the time, so the ways marked SAMPLE run every third test, unless TREADLE_TEST_ALL=1.
# PoCL would compile each kernel a second time, for its size of groups.
set(on_cpu TREADLE_DEVICE=cpu)
set(on_cuda TREADLE_DEVICE=cuda TREADLE_TEST_OPTIONAL=1)
set(on_opencl TREADLE_DEVICE=opencl TREADLE_TEST_SAMPLE=1 POCL_WORK_GROUP_SPECIALIZATION=0)
set(on_opencl_tiled ${on_opencl} TREADLE_SCHEDULE=tiled)
set(on_sim TREADLE_DEVICE=sim TREADLE_TEST_NVRTC=1)
set(on_sim_wide TREADLE_DEVICE=sim:wide TREADLE_INDEX64=1 TREADLE_TEST_SAMPLE=1)
set(on_sim_minimal TREADLE_DEVICE=sim:minimal TREADLE_TEST_SAMPLE=1)
set(backends cpu cuda opencl sim)
set(on_ranks bash ${PROJECT_SOURCE_DIR}/tools/on-ranks.sh)

# treadle_test(NAME WAY COMMAND...) adds the test NAME.WAY, which runs in a folder of its own.
# The longest tests should start first, so the cost is a guess from the name and the way.
function(treadle_test name way)
  set(cost 1)
  if(name MATCHES "^(algorithms|array|lang|host|python)")
    set(cost 10)
  endif()
  if(way MATCHES "opencl|sim")
    math(EXPR cost "${cost} * 3")
  endif()
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/scratch/${name}.${way})
  file(MAKE_DIRECTORY ${folder})
  add_test(NAME ${name}.${way} COMMAND ${ARGN} WORKING_DIRECTORY ${folder})
  set_tests_properties(${name}.${way} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900 COST ${cost} ENVIRONMENT
    "${on_${way}};TREADLE_CACHE_DIR=${PROJECT_BINARY_DIR}/kernels;POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/pocl")
endfunction()

# treadle_suite(FOLDER WAY...) makes one program of a folder, and a test for each way to run it.
function(treadle_suite folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    return()
  endif()
  string(REPLACE "/" "_" suite ${folder})
  add_executable(test_${suite} ${sources})
  treadle_join_folders(test_${suite})
  target_link_libraries(test_${suite} PRIVATE treadle_test_support)
  target_precompile_headers(test_${suite} REUSE_FROM treadle_test_support)
  foreach(way IN LISTS ARGN)
    treadle_test(${suite} ${way} test_${suite} --gtest_brief=1)
  endforeach()
endfunction()

treadle_suite(core cpu)
treadle_suite(c cpu)
treadle_suite(host cpu)
treadle_suite(runtime ${backends})
# This program is its own CUDA driver: the loader takes it for the library of that name, even if a real one is installed.
treadle_suite(cuda cpu)
target_link_options(test_cuda PRIVATE LINKER:-soname,libcuda.so.1 LINKER:--export-dynamic)
treadle_suite(lang ${backends} sim_wide sim_minimal)
treadle_suite(array ${backends} sim_wide sim_minimal)
file(GLOB topics CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} algorithms/*)
foreach(topic IN LISTS topics)
  treadle_suite(${topic} ${backends} sim_wide sim_minimal opencl_tiled)
endforeach()
# This suite itself leaves all but a few tests to other ways, and a sample would miss those.
set_property(TEST algorithms_sort.opencl_tiled APPEND PROPERTY ENVIRONMENT TREADLE_TEST_SAMPLE=0)
treadle_suite(io ${backends})
treadle_suite(fuzz cpu)
option(TREADLE_BUILD_FUZZER "Instrument the parsers for treadle_fuzz, and for nothing else; it needs Clang" OFF)
if(TREADLE_BUILD_FUZZER)
  add_subdirectory(fuzz/program)
endif()
treadle_suite(random ${backends} sim_wide sim_minimal)
treadle_suite(fft ${backends} sim_wide sim_minimal opencl_tiled)
treadle_suite(tree ${backends} sim_minimal)
treadle_suite(particles ${backends} sim_wide sim_minimal)
treadle_suite(plan ${backends} sim_minimal)
treadle_suite(pde ${backends} sim_minimal)
treadle_suite(neighbors ${backends} sim_wide sim_minimal)
treadle_suite(computations ${backends} sim_wide sim_minimal)
treadle_suite(fmm ${backends} sim_wide sim_minimal)
treadle_suite(robustness ${backends})
treadle_suite(threads ${backends})
if(TARGET treadle_distributed)
  treadle_suite(distributed)
  target_link_libraries(test_distributed PRIVATE treadle_distributed)
  # The package test builds this file. The target only tells the linter where MPI is.
  add_library(package_ranks OBJECT EXCLUDE_FROM_ALL package/ranks.cpp)
  target_link_libraries(package_ranks PRIVATE treadle_distributed)
  set(ranks_cpu 4 3 2 1)
  set(ranks_cuda 4 3 2 1)
  set(ranks_opencl 2)
  set(ranks_sim 3)
  foreach(way IN LISTS backends)
    foreach(count IN LISTS ranks_${way})
      treadle_test(distributed_${count} ${way} ${on_ranks} ${count} $<TARGET_FILE:test_distributed> --gtest_brief=1)
      # They need the same kernels, so each finds the cache warm from the one before.
      set_tests_properties(distributed_${count}.${way} PROPERTIES RESOURCE_LOCK ranks_${way})
    endforeach()
  endforeach()
endif()
if(TREADLE_BUILD_PYTHON)
  add_subdirectory(python)
endif()

include(${PROJECT_SOURCE_DIR}/cmake/DocumentedCode.cmake)
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README*.md ${PROJECT_SOURCE_DIR}/docs/*.md)
set(extracted ${CMAKE_CURRENT_BINARY_DIR}/docs)
treadle_extract_code(${extracted} programs ${pages})
if(TARGET treadle_distributed)
  add_executable(docs_distributed ${extracted}/distributed_1.cpp)
  target_link_libraries(docs_distributed PRIVATE treadle_distributed)
  treadle_test(docs_distributed cpu ${on_ranks} 2 $<TARGET_FILE:docs_distributed>)
  set_tests_properties(docs_distributed.cpu PROPERTIES DEPENDS distributed_4.cpu)
endif()
list(REMOVE_ITEM programs distributed_1)
foreach(name statements ${programs})
  add_executable(docs_${name} ${extracted}/${name}.cpp)
  target_link_libraries(docs_${name} PRIVATE $<IF:$<STREQUAL:${name},statements>,treadle_test_support,treadle>)
  target_compile_options(docs_${name} PRIVATE -Wno-unused -Wno-unused-parameter)
  treadle_test(docs_${name} cpu docs_${name})
  treadle_test(docs_${name} sim docs_${name})
endforeach()

if(TARGET coulomb)
  # The energy of the salt crystal is a sum over its lattice vectors, made with NumPy.
  foreach(way cpu opencl)
    treadle_test(example ${way} coulomb)
    set_tests_properties(example.${way} PROPERTIES PASS_REGULAR_EXPRESSION
      "charge +0\\.00\n.*\\(0, 0, 0\\) to \\(23, 23, 23\\)\n.*energy +-951\\.99418392\n")
  endforeach()
  treadle_test(example_without_file cpu coulomb missing.pqr)
  set_tests_properties(example_without_file.cpu PROPERTIES PASS_REGULAR_EXPRESSION "missing.pqr: cannot open it")
endif()

if(TARGET lennard_jones)
  # The first potential is a sum over the lattice, made with NumPy. As the crystal melts, its temperature halves, and
  # its energy changes by less than 1e-4.
  treadle_test(example_lennard_jones cpu lennard_jones 4 300)
  set_tests_properties(example_lennard_jones.cpu PROPERTIES PASS_REGULAR_EXPRESSION
    " 0 +1\\.4400 +-5\\.6933 .* 300 +0\\.[67].*change of energy +[1-9]\\.[0-9]e-0[5-9]\n")
endif()

set(outside_project -DGENERATOR=${CMAKE_GENERATOR} -DCOMPILER=${CMAKE_CXX_COMPILER} -DFLAGS=${CMAKE_CXX_FLAGS}
  -P ${CMAKE_CURRENT_SOURCE_DIR}/package/check.cmake)
treadle_test(package_fetched cpu ${CMAKE_COMMAND} -DCHECKOUT=${PROJECT_SOURCE_DIR} ${outside_project})
treadle_test(package_fetched_without_mpi cpu ${CMAKE_COMMAND} -DCHECKOUT=${PROJECT_SOURCE_DIR} -DHIDE_MPI=ON
  ${outside_project})
if(TREADLE_INSTALL)
  treadle_test(package_installed_without_mpi cpu ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DHIDE_MPI=ON
    ${outside_project})
  treadle_test(package_installed cpu ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR}
    -DHAS_COMMAND=${TREADLE_BUILD_COMMAND} ${outside_project})
endif()
