add_executable(stand_in_worker stand_in_worker.cpp)
target_link_libraries(stand_in_worker PRIVATE gauntlet_protocol)
add_executable(gauntlet_with_stand_ins stand_in_main.cpp)
target_link_libraries(gauntlet_with_stand_ins PRIVATE gauntlet_cli)
add_library(freezing_mpi MODULE freezing_mpi.cpp)
target_link_libraries(freezing_mpi PRIVATE ${CMAKE_DL_LIBS})

add_library(stand_in_driver MODULE stand_in_driver.cpp)
set_target_properties(stand_in_driver PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY driver)
target_link_options(stand_in_driver PRIVATE LINKER:-soname,libcuda.so.1)
add_executable(stand_in_program stand_in_program.cpp)
set_target_properties(stand_in_program PROPERTIES ENABLE_EXPORTS ON)
target_compile_definitions(stand_in_program PRIVATE STAND_IN_DRIVER="$<TARGET_FILE:stand_in_driver>")
add_dependencies(stand_in_program stand_in_driver)

add_executable(sample_gtest sample_gtest.cpp)
target_compile_definitions(sample_gtest PRIVATE STAND_IN_DRIVER="$<TARGET_FILE:stand_in_driver>")
target_compile_options(sample_gtest PRIVATE -O0)
target_link_libraries(sample_gtest PRIVATE GTest::gtest ${CMAKE_DL_LIBS})
target_link_options(sample_gtest PRIVATE -s)
add_dependencies(sample_gtest stand_in_driver witness)
add_dependencies(runners_tests sample_gtest)
target_compile_definitions(runners_tests PRIVATE SAMPLE_GTEST="$<TARGET_FILE:sample_gtest>"
                           WITNESS_LIBRARY="$<TARGET_FILE:witness>")

# scripts/test fetches the header. An older one lacks Blackwell's fields.
set(nvml_folders ${PROJECT_SOURCE_DIR}/build/nvml ENV CUDA_HOME /usr/local/cuda)
find_path(NVML_INCLUDE_DIR nvml.h HINTS ${nvml_folders} NO_DEFAULT_PATH
          PATH_SUFFIXES include targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include targets/sbsa-linux/include)
if(NVML_INCLUDE_DIR)
  file(STRINGS ${NVML_INCLUDE_DIR}/nvml.h nvml_is_new_enough REGEX "define NVML_FI_DEV_GET_GPU_RECOVERY_ACTION")
endif()
if(nvml_is_new_enough)
  add_library(stand_in_nvml MODULE stand_in_nvml.cpp)
  target_include_directories(stand_in_nvml SYSTEM PRIVATE ${NVML_INCLUDE_DIR})
  set_target_properties(stand_in_nvml PROPERTIES CXX_VISIBILITY_PRESET default)
else()
  message(STATUS "No nvml.h of CUDA 12.8 or newer: the tests of health and GPU locks will be skipped")
  unset(NVML_INCLUDE_DIR CACHE)
  add_custom_target(stand_in_nvml)
endif()

foreach(kind end_to_end gpu)
  file(GLOB sources CONFIGURE_DEPENDS ${kind}/*.cpp)
  gauntlet_tests(${kind}_tests SOURCES ${sources} LIBRARIES gauntlet_compat LABEL ${kind})
  add_dependencies(${kind}_tests gauntlet gauntlet_with_stand_ins stand_in_worker stand_in_nvml freezing_mpi
                   stand_in_program sample_gtest parts protocol_tests)
endforeach()

# Debian's Python packages are for its own interpreter, which need not be the first on the path.
find_program(SYSTEM_PYTHON python3 HINTS /usr/bin)
add_test(NAME report_page COMMAND sh -c [[command -v "$0" >/dev/null || exit 77; exec "$0" "$@"]] ${SYSTEM_PYTHON}
         ${CMAKE_CURRENT_SOURCE_DIR}/browser/report_page_test.py $<TARGET_FILE:gauntlet>)
set_tests_properties(report_page PROPERTIES LABELS browser SKIP_RETURN_CODE 77 TIMEOUT 600)

set_property(TARGET runners_tests APPEND PROPERTY COMPILE_DEFINITIONS
             STAND_IN_DRIVER="$<TARGET_FILE:stand_in_driver>" WITNESS_LIBRARY="$<TARGET_FILE:witness>")
add_dependencies(runners_tests stand_in_driver witness)
