#pragma once

#include <filesystem>
#include <optional>

#include "core/cores.hpp"

namespace psilab::net {

// Lets two parties on one machine compute one at a time, so that neither slows the other through the hardware
// that cores share. The turn is a lock on an empty file, which the kernel frees if its holder dies.
class Turns {
 public:
  // Parties with `one_core` also stay on the same one, which the first to have a turn picks.
  Turns(const std::filesystem::path& file, bool one_core);
  Turns(const Turns&) = delete;
  Turns& operator=(const Turns&) = delete;
  ~Turns();

  void take();
  void give_up();

  // Leaves the turn to the peer during `wait`.
  template <class Wait>
  auto without(Wait wait) {
    if (!held_) return wait();
    give_up();
    const auto outcome = wait();
    take();
    return outcome;
  }

 private:
  [[nodiscard]] int agreed_core() const;

  int descriptor_;
  bool one_core_;
  bool held_ = false;
  std::optional<OnOneCore> core_;
};

}  // namespace psilab::net
