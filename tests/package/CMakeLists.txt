# A project of a user's, which knows Treadle only as an installed package.
cmake_minimum_required(VERSION 3.22)
project(outside LANGUAGES CXX)

find_package(treadle 0.1 REQUIRED OPTIONAL_COMPONENTS distributed)
add_executable(outside main.cpp)
target_link_libraries(outside PRIVATE treadle::treadle)

if(treadle_distributed_FOUND)
  add_executable(outside_ranks ranks.cpp)
  target_link_libraries(outside_ranks PRIVATE treadle::distributed)
endif()
