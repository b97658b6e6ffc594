# It is loaded into users' processes, so it takes none of this build's flags, and needs only an old glibc.
set(CMAKE_C_FLAGS "")
set(CMAKE_MODULE_LINKER_FLAGS "")
add_library(witness MODULE context_check.c contexts.c gtest_events.c imports.c record.c witness.c)
set_target_properties(witness PROPERTIES C_STANDARD 11 C_VISIBILITY_PRESET hidden UNITY_BUILD OFF)
target_compile_definitions(witness PRIVATE _GNU_SOURCE)
target_compile_options(witness PRIVATE -O2 -include ${CMAKE_CURRENT_SOURCE_DIR}/old_glibc.h)
target_link_options(witness PRIVATE -s LINKER:-z,nodelete,-z,now,--no-as-needed)
target_link_libraries(witness PRIVATE -l:libpthread.so.0 -l:libdl.so.2)
