find_path(CLI11_INCLUDE_DIR CLI/CLI.hpp REQUIRED)

# The program and the Python module share this, so that pip's command finds the NVRTC that pip installed.
file(GLOB subcommands CONFIGURE_DEPENDS *.cpp)
list(FILTER subcommands EXCLUDE REGEX "/main\\.cpp$")
add_library(treadle_cli STATIC ${subcommands})
treadle_join_folders(treadle_cli)
set_target_properties(treadle_cli PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
target_include_directories(treadle_cli PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_include_directories(treadle_cli SYSTEM PRIVATE ${CLI11_INCLUDE_DIR})
target_compile_definitions(treadle_cli PRIVATE TREADLE_VERSION="${PROJECT_VERSION}")
target_link_libraries(treadle_cli PRIVATE treadle ${fmt})
# Nothing here is hot but the writing of pairs, and optimising CLI11 takes half a minute.
set_source_files_properties(run.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_UNITY_BUILD_INCLUSION ON)

if(TREADLE_BUILD_COMMAND)
  add_executable(treadle_command main.cpp)
  set_target_properties(treadle_command PROPERTIES OUTPUT_NAME treadle)
  target_include_directories(treadle_command PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(treadle_command PRIVATE treadle_cli treadle)
endif()
