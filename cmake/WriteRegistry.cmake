# Writes OUTPUT: the list of the protocols in FOLDERS, and the hashes of source that go into each run's id.
cmake_minimum_required(VERSION 3.22)

function(hash_sources out)
  set(digests "")
  foreach(file IN LISTS ARGN)
    file(SHA256 "${file}" digest)
    string(APPEND digests ${digest})
  endforeach()
  string(SHA256 digest "${digests}")
  set(${out} ${digest} PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE everything RELATIVE "${ENGINE}" "${ENGINE}/*.?pp")
set(shared ${everything})
list(FILTER shared EXCLUDE REGEX "^(lab|protocols/[^/]+)/")
set(lab ${everything})
list(FILTER lab INCLUDE REGEX "^(core|hashing|lab)/")
foreach(part shared lab)
  list(TRANSFORM ${part} PREPEND "${ENGINE}/")
  hash_sources(${part}_hash ${${part}})
endforeach()

set(declarations "")
set(entries "")
foreach(folder IN LISTS FOLDERS)
  cmake_path(GET folder FILENAME name)
  string(REPLACE "-" "_" name ${name})
  file(GLOB_RECURSE files "${folder}/*.?pp")
  hash_sources(hash ${files})
  string(APPEND declarations "namespace ${name} { Protocol declare(); }\n")
  string(APPEND entries "      {${name}::declare(), \"${hash}\"},\n")
endforeach()

file(WRITE "${OUTPUT}" "#include \"protocols/registry.hpp\"
namespace psilab::protocols {
${declarations}const std::vector<Registered>& registry() {
  static const std::vector<Registered> entries{
${entries}  };
  return entries;
}
std::string_view shared_source_hash() { return \"${shared_hash}\"; }
std::string_view lab_source_hash() { return \"${lab_hash}\"; }
}
")
