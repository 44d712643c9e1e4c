#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "protocols/protocol.hpp"

// The build writes the definitions, from the psilab_protocol() lines of CMakeLists.txt.
namespace psilab::protocols {

struct Registered {
  Protocol protocol;
  std::string source_hash;  // of its folder
};

const std::vector<Registered>& registry();

// Of the layers that all protocols use, and of the hashing lab.
std::string_view shared_source_hash();
std::string_view lab_source_hash();

}  // namespace psilab::protocols
