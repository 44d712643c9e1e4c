#include "net/turns.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "core/error.hpp"
#include "net/socket.hpp"

namespace psilab::net {

Turns::Turns(const std::filesystem::path& file, bool one_core)
    : descriptor_(::open(file.c_str(), O_RDWR | O_CLOEXEC)), one_core_(one_core) {
  struct stat status{};
  if (::fstat(descriptor_, &status) != 0 || status.st_size != 0) {
    ::close(descriptor_);
    throw Error("--turns is ", file, ", but it must be an empty file that both parties may write.");
  }
}

Turns::~Turns() {
  ::close(descriptor_);
}

void Turns::take() {
  while (::flock(descriptor_, LOCK_EX) != 0) {
    if (errno != EINTR) fail_to("take a turn");
  }
  held_ = true;
  if (one_core_ && !core_) core_.emplace(agreed_core());
}

void Turns::give_up() {
  held_ = false;
  ::flock(descriptor_, LOCK_UN);
}

// The first party leaves its choice in the file, and the second takes it out.
int Turns::agreed_core() const {
  int core = 0;
  if (::pread(descriptor_, &core, sizeof core, 0) == sizeof core) {
    if (::ftruncate(descriptor_, 0) != 0) fail_to("agree on a core");
    return core;
  }
  core = quickest_core();
  if (::pwrite(descriptor_, &core, sizeof core, 0) != sizeof core) fail_to("agree on a core");
  return core;
}

}  // namespace psilab::net
