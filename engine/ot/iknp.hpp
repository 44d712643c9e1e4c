#pragma once

#include "groups/group.hpp"
#include "ot/matrix.hpp"

// Any number of transfers for 16 bytes each (Ishai, Kilian, Nissim and Petrank). The constructors run the 128
// base transfers. Each later call gives fresh keys, and the two sides make the same calls.
namespace psilab::ot {

class IknpSender {
 public:
  IknpSender(transport::Channel& channel, const groups::Group& group);
  std::vector<KeyPair> send(std::size_t count);

 private:
  transport::Channel& channel_;
  MatrixSender matrix_;
  std::uint64_t done_ = 0;
};

class IknpReceiver {
 public:
  IknpReceiver(transport::Channel& channel, const groups::Group& group);
  std::vector<Seed> receive(const Choices& choices);

 private:
  transport::Channel& channel_;
  MatrixReceiver matrix_;
  std::uint64_t done_ = 0;
};

}  // namespace psilab::ot
