find_package(GTest REQUIRED)

# Tests spend their time in kernels, so optimising their own code would only slow the build.
add_compile_options(-O0)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(treadle_test_support STATIC ${support})
target_include_directories(treadle_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(treadle_test_support PUBLIC treadle fmt::fmt GTest::gmock GTest::gtest)

# One program for each folder.
foreach(suite core c runtime host lang array algorithms io)
  file(GLOB sources CONFIGURE_DEPENDS ${suite}/*.cpp)
  if(sources)
    add_executable(test_${suite} ${sources})
    target_link_libraries(test_${suite} PRIVATE treadle_test_support)
  endif()
endforeach()
