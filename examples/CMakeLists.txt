add_executable(coulomb coulomb.cpp)
target_link_libraries(coulomb PRIVATE treadle::treadle)
