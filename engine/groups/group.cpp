#include "groups/group.hpp"

#include "core/error.hpp"
#include "groups/ristretto255.hpp"

namespace psilab::groups {

std::vector<std::string> group_names() {
  return {"ristretto255"};
}

const Group& find_group(const std::string& name) {
  if (name == "ristretto255") return ristretto255();
  throw Error("There is no group '", name, "'.");
}

}  // namespace psilab::groups
