#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

namespace psilab {

// Joins its arguments as a stream would print them.
template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream out;
  (out << ... << parts);
  return out.str();
}

// A fault that the user is told about, in one line.
class Error : public std::runtime_error {
 public:
  template <class... Parts>
  explicit Error(const char* first, const Parts&... rest) : std::runtime_error(text(first, rest...)) {}
  explicit Error(const std::string& message) : std::runtime_error(message) {}
};

}  // namespace psilab
