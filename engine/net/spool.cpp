#include "net/spool.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "core/error.hpp"

namespace psilab::net {

Spool::~Spool() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

std::uint64_t Spool::put(std::span<const std::byte> message) {
  if (descriptor_ < 0) {
    std::string name = folder_ / ".spool-XXXXXX";
    descriptor_ = ::mkstemp(name.data());
    if (descriptor_ < 0 || ::unlink(name.c_str()) != 0) fail("keep");
  }
  // A longer write fills the page cache with whole blocks, which back_free_pages() cannot keep backed.
  constexpr std::size_t kMostWritten = 128 << 10;
  const std::uint64_t place = end_;
  while (!message.empty()) {
    const ssize_t written = ::write(descriptor_, message.data(), std::min(message.size(), kMostWritten));
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) fail("keep");
    message = message.subspan(static_cast<std::size_t>(written));
    end_ += static_cast<std::uint64_t>(written);
  }
  return place;
}

Bytes Spool::get(std::uint64_t place, std::size_t size) const {
  Bytes message(size);
  for (std::size_t done = 0; done < size;) {
    const ssize_t read =
        ::pread(descriptor_, message.data() + done, size - done, static_cast<off_t>(place + done));
    if (read < 0 && errno == EINTR) continue;
    if (read <= 0) fail("read back");
    done += static_cast<std::size_t>(read);
  }
  return message;
}

void Spool::fail(const char* action) const {
  throw Error("Cannot ", action, " an encrypted table in ", folder_, ": ", std::strerror(errno), ".");
}

}  // namespace psilab::net
