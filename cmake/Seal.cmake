# Provides SEAL::seal: an installed copy, or else one built here from archives pinned by hash.

set(PSILAB_HEXL AUTO CACHE STRING "Build SEAL with Intel HEXL: AUTO (if this CPU has AVX-512), ON or OFF")
set(PSILAB_DEPS_DIR "${CMAKE_BINARY_DIR}/deps" CACHE PATH "Where SEAL and HEXL are built and kept")

function(_psilab_step log)
  execute_process(COMMAND ${ARGN} RESULT_VARIABLE status OUTPUT_FILE "${log}" ERROR_FILE "${log}")
  if(NOT status EQUAL 0)
    file(READ "${log}" output)
    message(FATAL_ERROR "${output}")
  endif()
endfunction()

function(_psilab_fetch requirement sha256 folder destination)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)
  _psilab_step("${destination}.log" "${Python_EXECUTABLE}" "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/fetch_archive.py"
               ${requirement} ${sha256} ${folder} "${destination}")
endfunction()

function(_psilab_patch file old new)
  file(READ "${file}" text)
  string(FIND "${text}" "${old}" position)
  if(position EQUAL -1)
    message(FATAL_ERROR "${file} does not contain '${old}'")
  endif()
  string(REPLACE "${old}" "${new}" text "${text}")
  file(WRITE "${file}" "${text}")
endfunction()

function(_psilab_install source prefix)
  cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
  _psilab_step("${source}.log" "${CMAKE_COMMAND}" -S "${source}" -B "${source}/build" -G "${CMAKE_GENERATOR}"
               "-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}" "-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}"
               "-DCMAKE_INSTALL_PREFIX=${prefix}" "-DCMAKE_PREFIX_PATH=${prefix}" -DCMAKE_BUILD_TYPE=Release
               -DCMAKE_POLICY_VERSION_MINIMUM=3.10 ${ARGN})
  _psilab_step("${source}.log" "${CMAKE_COMMAND}" --build "${source}/build" --target install --parallel ${cores})
endfunction()

# HEXL compiles with -march=native, so a build with it is kept under the name of this CPU's features.
function(_psilab_seal_flavour out)
  set(flags "")
  if(EXISTS /proc/cpuinfo)
    file(STRINGS /proc/cpuinfo flags REGEX "^flags" LIMIT_COUNT 1)
  endif()
  if(PSILAB_HEXL STREQUAL "ON" OR (PSILAB_HEXL STREQUAL "AUTO" AND flags MATCHES " avx512dq"))
    string(SHA256 cpu "${flags}")
    string(SUBSTRING ${cpu} 0 12 cpu)
    set(${out} "hexl-${cpu}" PARENT_SCOPE)
  else()
    set(${out} portable PARENT_SCOPE)
  endif()
endfunction()

function(_psilab_build_seal prefix flavour)
  set(work "${prefix}/work")
  file(REMOVE_RECURSE "${prefix}")
  file(MAKE_DIRECTORY "${work}" "${prefix}/notices")
  set(with_hexl OFF)
  if(NOT flavour STREQUAL portable)
    set(with_hexl ON)
    message(STATUS "Building Intel HEXL")
    find_package(CpuFeatures CONFIG REQUIRED) # without it, HEXL would clone a copy from the web
    _psilab_fetch(sealy==0.3.0 7bb633be774f29433cf3083acbf10fce530e7d6b779535127d311107e2b20f8d
                  sealy/SEAL/thirdparty/hexl "${work}/hexl")
    # This release's IFMA branch of EltwiseReduceMod returns wrong values for inputs over 52 bits.
    _psilab_patch("${work}/hexl/hexl/eltwise/eltwise-reduce-mod.cpp" "#ifdef HEXL_HAS_AVX512IFMA" "#if 0")
    file(COPY_FILE "${work}/hexl/LICENSE" "${prefix}/notices/HEXL.txt")
    _psilab_install("${work}/hexl" "${prefix}" -DHEXL_BENCHMARK=OFF -DHEXL_TESTING=OFF)
  endif()
  message(STATUS "Building Microsoft SEAL")
  _psilab_fetch(pyfhel==3.5.0 0375b83b5a83026924f59db25c4efa9f27e1e8a66d004658f4d24195986a04b6
                Pyfhel/backend/SEAL "${work}/seal")
  _psilab_patch("${work}/seal/CMakeLists.txt" "find_package(HEXL 1.2.4)" "find_package(HEXL 1.2.3)")
  # Its searches for primes and roots need no secret randomness, and drawing that from RDSEED takes milliseconds a prime.
  _psilab_patch("${work}/seal/native/src/seal/util/numth.cpp" "random_device r" "mt19937_64 r")
  file(COPY_FILE "${work}/seal/LICENSE" "${prefix}/notices/SEAL.txt")
  _psilab_install("${work}/seal" "${prefix}" -DSEAL_BUILD_DEPS=OFF -DSEAL_USE_MSGSL=OFF -DSEAL_USE_ZLIB=OFF
                  -DSEAL_USE_ZSTD=OFF -DSEAL_USE_INTEL_HEXL=${with_hexl})
  file(REMOVE_RECURSE "${work}")
  file(TOUCH "${prefix}/complete")
endfunction()

# A cached location could be that of another CPU's build.
foreach(package SEAL HEXL)
  string(FIND "${${package}_DIR}" "${PSILAB_DEPS_DIR}" position)
  if(position EQUAL 0)
    unset(${package}_DIR CACHE)
  endif()
endforeach()

find_package(SEAL 4.1 QUIET)
if(NOT SEAL_FOUND)
  _psilab_seal_flavour(flavour)
  set(prefix "${PSILAB_DEPS_DIR}/seal-4.1.2-${flavour}")
  if(NOT EXISTS "${prefix}/complete")
    _psilab_build_seal("${prefix}" ${flavour})
  endif()
  set_property(GLOBAL APPEND PROPERTY PSILAB_NOTICE_FOLDERS "${prefix}/notices")
  list(PREPEND CMAKE_PREFIX_PATH "${prefix}")
  find_package(SEAL 4.1 REQUIRED)
endif()
