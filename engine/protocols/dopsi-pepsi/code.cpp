#include "protocols/dopsi-pepsi/code.hpp"

namespace psilab::protocols::dopsi_pepsi {

ConstantWeightCode::ConstantWeightCode(unsigned item_bits, std::size_t weight)
    : weight_(weight), binomials_(1, std::vector<Binomial>(weight + 1, Uint128{0})) {
  binomials_[0][0] = 1;
  const auto too_few = [&](const Binomial& words) { return words && *words <= low_bits(item_bits); };
  while (too_few(binomials_.back()[weight]) && length() <= kLongest) {
    std::vector<Binomial> row = binomials_.back();
    for (std::size_t k = weight; k > 0; --k) {
      const bool fits = row[k] && row[k - 1] && *row[k] <= ~*row[k - 1];
      row[k] = fits ? Binomial(*row[k] + *row[k - 1]) : std::nullopt;
    }
    binomials_.push_back(std::move(row));
  }
}

std::vector<std::size_t> ConstantWeightCode::ones(Item item) const {
  std::vector<std::size_t> ones;
  for (std::size_t position = length(); ones.size() < weight_;) {
    const Binomial& below = binomials_[--position][weight_ - ones.size()];
    if (below && *below <= item) {
      item -= *below;
      ones.push_back(position);
    }
  }
  return ones;
}

}  // namespace psilab::protocols::dopsi_pepsi
