# Runs when a wheel is put together. Bundle.cmake sets its variables.

# Debian and Ubuntu keep a notice for each package. Elsewhere the builder has to add them.
function(copy_notice file)
  file(REAL_PATH "${file}" file)
  string(REGEX REPLACE "^/usr" "" unmerged "${file}")
  execute_process(COMMAND dpkg-query --search "${file}" "${unmerged}" OUTPUT_VARIABLE owner ERROR_QUIET)
  string(REGEX MATCH "^[^:]+" package "${owner}")
  if(NOT EXISTS "/usr/share/doc/${package}/copyright")
    message(WARNING "No licence notice was found for ${file}. Add one before you pass this wheel on.")
    return()
  endif()
  file(MAKE_DIRECTORY "${notices_to}")
  file(COPY_FILE "/usr/share/doc/${package}/copyright" "${notices_to}/${package}.txt")
  # A notice may refer to one of the system's common texts.
  file(READ "${notices_to}/${package}.txt" text)
  string(REGEX MATCHALL "/usr/share/common-licenses/[A-Za-z0-9.-]*[A-Za-z0-9]" texts "${text}")
  foreach(common IN LISTS texts)
    cmake_path(GET common FILENAME name)
    file(COPY_FILE "${common}" "${notices_to}/${name}.txt" RESULT ignored)
  endforeach()
endfunction()

file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${programs} RESOLVED_DEPENDENCIES_VAR libraries
     UNRESOLVED_DEPENDENCIES_VAR own # OpenFHE's find each other through the engine, which names all three
     PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|pthread|rt|gcc_s|stdc\\+\\+)\\.so")
file(MAKE_DIRECTORY "${libraries_to}")
foreach(library IN LISTS libraries)
  cmake_path(GET library FILENAME name)
  file(COPY_FILE "${library}" "${libraries_to}/${name}")
  if(NOT name MATCHES "OPENFHE")
    copy_notice("${library}")
  endif()
endforeach()
foreach(header IN LISTS compiled_in)
  if(EXISTS "${header}")
    copy_notice("${header}")
  endif()
endforeach()
