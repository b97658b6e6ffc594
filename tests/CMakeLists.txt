add_executable(stand_in_worker stand_in_worker.cpp)
target_link_libraries(stand_in_worker PRIVATE gauntlet_protocol)
add_executable(gauntlet_with_stand_ins stand_in_main.cpp)
target_link_libraries(gauntlet_with_stand_ins PRIVATE gauntlet_cli)
add_library(freezing_mpi MODULE freezing_mpi.cpp)
target_link_libraries(freezing_mpi PRIVATE ${CMAKE_DL_LIBS})

foreach(kind end_to_end gpu)
  file(GLOB sources CONFIGURE_DEPENDS ${kind}/*.cpp)
  gauntlet_tests(${kind}_tests SOURCES ${sources} LIBRARIES gauntlet_compat LABEL ${kind})
  add_dependencies(${kind}_tests gauntlet gauntlet_with_stand_ins stand_in_worker freezing_mpi parts protocol_tests)
endforeach()

# Debian's Python packages are for its own interpreter, which need not be the first on the path.
find_program(SYSTEM_PYTHON python3 HINTS /usr/bin)
add_test(NAME report_page COMMAND sh -c [[command -v "$0" >/dev/null || exit 77; exec "$0" "$@"]] ${SYSTEM_PYTHON}
         ${CMAKE_CURRENT_SOURCE_DIR}/browser/report_page_test.py $<TARGET_FILE:gauntlet>)
set_tests_properties(report_page PROPERTIES LABELS browser SKIP_RETURN_CODE 77 TIMEOUT 600)
