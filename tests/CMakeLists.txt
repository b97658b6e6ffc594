add_executable(stand_in_worker stand_in_worker.cpp)
target_link_libraries(stand_in_worker PRIVATE gauntlet_protocol)

foreach(kind end_to_end gpu)
  file(GLOB sources CONFIGURE_DEPENDS ${kind}/*.cpp)
  gauntlet_tests(${kind}_tests SOURCES ${sources} LIBRARIES gauntlet_compat LABEL ${kind})
  add_dependencies(${kind}_tests gauntlet stand_in_worker parts protocol_tests)
endforeach()
