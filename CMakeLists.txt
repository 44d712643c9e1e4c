cmake_minimum_required(VERSION 3.22)

file(STRINGS pyproject.toml version REGEX "^version = ")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(psilab VERSION ${version} LANGUAGES CXX)

option(PSILAB_TESTS "Build the engine's tests and benchmarks" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/bin")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)

if(SKBUILD)
  set(PSILAB_BIN_DIR "${SKBUILD_SCRIPTS_DIR}")
else()
  set(PSILAB_BIN_DIR bin)
endif()

# Installed programs, also from a wheel, find their libraries beside their own folder.
list(APPEND CMAKE_INSTALL_RPATH "$ORIGIN/../lib/psilab")
add_subdirectory(engine)
add_subdirectory(netsim)
if(SKBUILD AND NOT SKBUILD_STATE STREQUAL editable) # a checkout reads configs/ in place
  install(DIRECTORY configs DESTINATION psilab)
  include(cmake/Bundle.cmake)
endif()
if(PSILAB_TESTS)
  add_subdirectory(tests/engine)
  add_subdirectory(benchmarks)
endif()
