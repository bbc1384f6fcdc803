add_executable(coulomb coulomb.cpp)
target_link_libraries(coulomb PRIVATE treadle::treadle)
add_executable(lennard_jones lennard_jones.cpp)
target_link_libraries(lennard_jones PRIVATE treadle::treadle)
