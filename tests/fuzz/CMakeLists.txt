# Only scripts/fuzz builds it, since it needs Clang's libFuzzer.
add_executable(fuzz_readers EXCLUDE_FROM_ALL readers.cpp)
target_link_libraries(fuzz_readers PRIVATE gauntlet_matrix gauntlet_results gauntlet_protocol -fsanitize=fuzzer)
