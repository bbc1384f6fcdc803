find_package(TBB REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(treadle_bench ${sources})
target_link_libraries(treadle_bench PRIVATE treadle fmt::fmt TBB::tbb)
target_compile_definitions(treadle_bench PRIVATE TREADLE_PEERS_SCRIPT="${CMAKE_CURRENT_SOURCE_DIR}/serve_peers.py")

# CUB is a peer wherever nvcc is present.
include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_ARCHITECTURES "80;90" CACHE STRING "The GPUs for which the CUB peers are built")
  enable_language(CUDA)
  file(GLOB cuda_peers CONFIGURE_DEPENDS *.cu)
  target_sources(treadle_bench PRIVATE ${cuda_peers})
  target_compile_definitions(treadle_bench PRIVATE TREADLE_HAS_CUDA_PEERS)
  set_target_properties(treadle_bench PROPERTIES CUDA_STANDARD 20 CUDA_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}")
endif()
