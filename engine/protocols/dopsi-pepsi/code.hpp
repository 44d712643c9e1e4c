#pragma once

#include <optional>
#include <vector>

#include "core/item_set.hpp"

namespace psilab::protocols::dopsi_pepsi {

// The shortest code of a constant weight that has a word for every item, by the combinatorial number system.
class ConstantWeightCode {
 public:
  static constexpr std::size_t kLongest = 1024;

  // length() exceeds kLongest where the weight is too low for the items.
  ConstantWeightCode(unsigned item_bits, std::size_t weight);

  [[nodiscard]] std::size_t length() const { return binomials_.size() - 1; }
  [[nodiscard]] std::size_t weight() const { return weight_; }

  // Where the item's word has its ones.
  [[nodiscard]] std::vector<std::size_t> ones(Item item) const;

 private:
  // Absent where it is 2^128 or more, and so above every item.
  using Binomial = std::optional<Uint128>;

  std::size_t weight_;
  std::vector<std::vector<Binomial>> binomials_;  // Pascal's triangle, up to the weight
};

}  // namespace psilab::protocols::dopsi_pepsi
