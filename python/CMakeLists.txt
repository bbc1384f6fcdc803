execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB_RECURSE bindings CONFIGURE_DEPENDS bindings/*.cpp)
nanobind_add_module(_core NB_SUPPRESS_WARNINGS ${bindings})
target_include_directories(_core PRIVATE bindings ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(_core PRIVATE treadle_cli treadle_collectives treadle ${fmt})
treadle_join_folders(_core)
# See bindings/interpreter.cpp.
foreach(function PyImport_ImportModule PyObject_GetAttr PyObject_Vectorcall PyObject_VectorcallMethod)
  target_link_options(_core PRIVATE LINKER:--wrap=${function})
endforeach()
set_source_files_properties(bindings/module.cpp PROPERTIES COMPILE_DEFINITIONS TREADLE_VERSION="${PROJECT_VERSION}")

# The generator imports any package that a signature names, but ours cannot be imported yet. Without site-packages, it
# finds this empty one instead.
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/treadle)
file(TOUCH ${CMAKE_CURRENT_BINARY_DIR}/treadle/__init__.py ${CMAKE_CURRENT_BINARY_DIR}/treadle/_array.py)
set(stub ${CMAKE_CURRENT_BINARY_DIR}/_core.pyi)
add_custom_command(OUTPUT ${stub} DEPENDS _core
  COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR}:${nanobind_ROOT}/../..
          ${Python_EXECUTABLE} -S -m nanobind.stubgen --quiet --include-private --module _core --output-file ${stub})
add_custom_target(_core_stub ALL DEPENDS ${stub})

if(SKBUILD)
  include(${PROJECT_SOURCE_DIR}/cmake/Wheel.cmake)
else()
  # The package is used where it lies, so that a change to its Python needs no build.
  set(package ${CMAKE_CURRENT_SOURCE_DIR}/treadle)
  add_custom_target(treadle_python ALL
    COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_FILE:_core> ${package}/$<TARGET_FILE_NAME:_core>
    COMMAND ${CMAKE_COMMAND} -E copy_if_different ${stub} ${package})
  add_dependencies(treadle_python _core_stub)
endif()
