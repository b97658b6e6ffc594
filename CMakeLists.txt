cmake_minimum_required(VERSION 3.25)
project(Gauntlet VERSION 0.2.0 LANGUAGES CXX)

option(GAUNTLET_TESTS "Build the tests" ON)
option(GAUNTLET_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_FLAGS_RELEASE -O2)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)  # with CMAKE_UNITY_BUILD, a folder is one file
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile each folder as one file: quicker from clean, slower after an edit")

include(cmake/dependencies.cmake)
include(cmake/components.cmake)

add_subdirectory(harness)
include(cmake/install.cmake)
add_subdirectory(tests/fuzz)
if(GAUNTLET_TESTS)
  add_subdirectory(kernels)
  add_subdirectory(benchmarks)
  add_subdirectory(tests)
endif()
