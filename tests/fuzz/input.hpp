#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <filesystem>

#include "core/error.hpp"
#include "core/message.hpp"

namespace psilab::fuzz {

// What the fuzzer made up, taken from the front.
class Input {
 public:
  Input(const std::uint8_t* data, std::size_t size) : rest_(std::as_bytes(std::span(data, size))) {}

  // 0 once the input is used up.
  std::size_t byte() {
    if (rest_.empty()) return 0;
    const auto first = std::to_integer<std::size_t>(rest_.front());
    rest_ = rest_.subspan(1);
    return first;
  }
  [[nodiscard]] std::span<const std::byte> rest() const { return rest_; }

  // A message of the size that a parser expects, which a fuzzer would rarely hit.
  [[nodiscard]] Bytes padded(std::size_t size) const {
    Bytes message(size);
    std::ranges::copy(rest_.first(std::min(size, rest_.size())), message.begin());
    return message;
  }

  [[nodiscard]] std::filesystem::path as_file() const {
    static const int file = ::memfd_create("input", 0);
    if (::ftruncate(file, 0) != 0 || ::pwrite(file, rest_.data(), rest_.size(), 0) < 0) std::abort();
    return text("/proc/self/fd/", file);
  }

 private:
  std::span<const std::byte> rest_;
};

inline void require(bool holds) {
  if (!holds) std::abort();
}

// A parser may refuse its input with an Error. Anything else that it throws is a finding.
template <class Parse>
bool accepts(Parse parse) {
  try {
    parse();
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace psilab::fuzz
