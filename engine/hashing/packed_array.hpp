#pragma once

#include <cstring>
#include <span>

#include "core/message.hpp"

namespace psilab::hashing {

// Numbers of one width, held with no gaps, so that the array is its own message.
class PackedArray {
 public:
  static constexpr unsigned kWidest = 120;  // so that one 16-byte load holds any entry

  // All zero, or as bytes() gave them.
  PackedArray(std::size_t size, unsigned width, Bytes bytes = {})
      : size_(size), width_(width), mask_(low_bits(width)), bytes_(std::move(bytes)) {
    bytes_.reserve(packed_size(size, width) + sizeof(Uint128));
    bytes_.resize(packed_size(size, width) + sizeof(Uint128));
  }

  // Each value is below 2^width.
  PackedArray(std::span<const Uint128> values, unsigned width) : PackedArray(values.size(), width) {
    Uint128 window = 0;
    for (std::size_t i = 0, bit = 0; i < values.size(); ++i, bit += width) {
      window |= values[i] << (bit % 8);
      std::memcpy(&bytes_[bit / 8], &window, sizeof window);
      window >>= (bit % 8 + width) / 8 * 8;
    }
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::span<const std::byte> bytes() const {
    return {bytes_.data(), packed_size(size_, width_)};
  }

  Uint128 operator[](std::size_t index) const {
    const std::size_t bit = index * width_;
    return (window_at(bit) >> (bit % 8)) & mask_;
  }

  void set(std::size_t index, Uint128 value) {
    const std::size_t bit = index * width_;
    const Uint128 window = (window_at(bit) & ~(mask_ << (bit % 8))) | value << (bit % 8);
    std::memcpy(&bytes_[bit / 8], &window, sizeof window);
  }

 private:
  [[nodiscard]] Uint128 window_at(std::size_t bit) const {
    Uint128 window = 0;
    std::memcpy(&window, &bytes_[bit / 8], sizeof window);
    return window;
  }

  std::size_t size_;
  unsigned width_;
  Uint128 mask_;
  Bytes bytes_;
};

}  // namespace psilab::hashing
