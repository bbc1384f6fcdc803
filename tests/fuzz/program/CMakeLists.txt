# Only the parsers are instrumented, so that the fuzzer spends no effort on reaching the rest of the library.
set(src ${PROJECT_SOURCE_DIR}/src)
file(GLOB parsers CONFIGURE_DEPENDS ${src}/io/*.cpp ${src}/lang/c/*.cpp)
list(APPEND parsers ${src}/core/dtype.cpp ${src}/core/layout.cpp ${src}/core/names.cpp ${src}/core/shape.cpp
  ${src}/pde/checkpoint.cpp ${src}/pde/evolve.cpp ${src}/random/generator.cpp ${src}/runtime/disk_cache.cpp)
set(checks -O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS -fsanitize=fuzzer-no-link,address,undefined
  -fno-sanitize-recover=all -fno-sanitize=function,vptr)
set_source_files_properties(${parsers} TARGET_DIRECTORY treadle PROPERTIES
  COMPILE_OPTIONS "${checks}" SKIP_UNITY_BUILD_INCLUSION ON)

file(GLOB targets CONFIGURE_DEPENDS ../*.cpp)
list(FILTER targets EXCLUDE REGEX "_test\\.cpp$")
add_executable(treadle_fuzz entry.cpp ${targets})
target_link_libraries(treadle_fuzz PRIVATE treadle_test_support)
target_precompile_headers(treadle_fuzz REUSE_FROM treadle_test_support)
target_link_options(treadle_fuzz PRIVATE -fsanitize=fuzzer,address,undefined)
set_target_properties(treadle_fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
