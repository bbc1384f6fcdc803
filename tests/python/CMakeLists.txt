# Each folder is a suite. Slow compilers run only the tests that are marked `every_device`; see conftest.py.
file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.py)
list(TRANSFORM suites REPLACE "/.*" "")
list(REMOVE_DUPLICATES suites)
list(REMOVE_ITEM suites distributed)
foreach(suite IN LISTS suites)
  foreach(way IN LISTS backends)
    treadle_test(python_${suite} ${way} ${Python_EXECUTABLE} -m pytest --quiet ${CMAKE_CURRENT_SOURCE_DIR}/${suite})
  endforeach()
endforeach()

if(TARGET treadle_distributed)
  foreach(way cpu cuda)
    treadle_test(python_distributed ${way} ${on_ranks} 3
      ${Python_EXECUTABLE} -m pytest --quiet -p no:hypothesispytest ${CMAKE_CURRENT_SOURCE_DIR}/distributed)
    # All ranks would compile a new kernel at once, so these use those of the C++ tests.
    set_tests_properties(python_distributed.${way} PROPERTIES DEPENDS distributed_4.${way})
  endforeach()
endif()
