# Each folder is a suite. Slow compilers run only the tests that are marked `every_device`; see conftest.py.
file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.py)
list(TRANSFORM suites REPLACE "/.*" "")
list(REMOVE_DUPLICATES suites)
foreach(suite IN LISTS suites)
  foreach(way IN LISTS backends)
    treadle_test(python_${suite} ${way} ${Python_EXECUTABLE} -m pytest --quiet ${CMAKE_CURRENT_SOURCE_DIR}/${suite})
  endforeach()
endforeach()
