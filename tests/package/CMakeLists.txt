# A project of a user's, which finds an installed Treadle, or else fetches the one in CHECKOUT.
cmake_minimum_required(VERSION 3.22)
project(outside LANGUAGES CXX)

# Settings of its own, which must not break Treadle's build.
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

if(CHECKOUT)
  include(FetchContent)
  FetchContent_Declare(treadle SOURCE_DIR ${CHECKOUT})
  FetchContent_MakeAvailable(treadle)

  get_directory_property(extras DIRECTORY ${CHECKOUT} SUBDIRECTORIES)
  get_target_property(visibility treadle::treadle CXX_VISIBILITY_PRESET)
  if(extras OR CMAKE_BUILD_TYPE OR visibility STREQUAL hidden)
    message(FATAL_ERROR "Treadle added '${extras}', chose the build type '${CMAKE_BUILD_TYPE}', and is ${visibility}")
  endif()
else()
  find_package(treadle 0.1 REQUIRED)
  find_package(treadle REQUIRED OPTIONAL_COMPONENTS distributed)
endif()
if(HIDE_MPI AND TARGET treadle::distributed)
  message(FATAL_ERROR "Treadle offers treadle::distributed without MPI")
endif()

add_executable(simulate main.cpp)
target_link_libraries(simulate PRIVATE treadle::treadle)

if(TARGET treadle::distributed)
  add_executable(ranks ranks.cpp)
  target_link_libraries(ranks PRIVATE treadle::distributed)
endif()
