find_package(GTest REQUIRED)

# Tests spend their time in kernels, so optimising their own code would only slow the build.
add_compile_options(-O0)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(treadle_test_support STATIC ${support})
target_include_directories(treadle_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(treadle_test_support PUBLIC TREADLE_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(treadle_test_support PUBLIC treadle fmt::fmt GTest::gmock GTest::gtest)

# The ways to run a suite. Without a GPU, `cuda` is skipped, and `sim` compiles each kernel's CUDA form instead.
set(on_cpu TREADLE_DEVICE=cpu)
set(on_cuda TREADLE_DEVICE=cuda TREADLE_TEST_OPTIONAL=1)
set(on_opencl TREADLE_DEVICE=opencl)
set(on_opencl_tiled TREADLE_DEVICE=opencl TREADLE_SCHEDULE=tiled)
set(on_sim TREADLE_DEVICE=sim TREADLE_TEST_NVRTC=1)
set(on_sim_wide TREADLE_DEVICE=sim:wide TREADLE_INDEX64=1)
set(on_sim_minimal TREADLE_DEVICE=sim:minimal)
set(backends cpu cuda opencl sim)

# treadle_suite(FOLDER WAY...) makes one program of a folder, and a test for each way to run it.
function(treadle_suite suite)
  file(GLOB sources CONFIGURE_DEPENDS ${suite}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(test_${suite} ${sources})
  target_link_libraries(test_${suite} PRIVATE treadle_test_support)
  foreach(way IN LISTS ARGN)
    add_test(NAME ${suite}.${way} COMMAND test_${suite} --gtest_brief=1)
    set_tests_properties(${suite}.${way} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900 ENVIRONMENT
      "${on_${way}};TREADLE_CACHE_DIR=${PROJECT_BINARY_DIR}/kernels;POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/pocl")
  endforeach()
endfunction()

treadle_suite(core cpu)
treadle_suite(c cpu)
treadle_suite(host cpu)
treadle_suite(runtime ${backends})
treadle_suite(lang ${backends} sim_wide sim_minimal)
treadle_suite(array ${backends} sim_wide sim_minimal)
treadle_suite(algorithms ${backends} sim_wide sim_minimal opencl_tiled)
treadle_suite(io ${backends})
