file(GLOB sources CONFIGURE_DEPENDS *_benchmark.cpp)
add_executable(parts ${sources})
target_link_libraries(parts PRIVATE gauntlet_commands benchmark::benchmark_main)
target_compile_definitions(parts PRIVATE GAUNTLET_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_executable(coordinator_throughput coordinator_throughput.cpp)
target_link_libraries(coordinator_throughput PRIVATE gauntlet_commands)
