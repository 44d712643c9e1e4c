#include "crypto/bfv/prices.hpp"

#include <algorithm>

#include "core/numbers.hpp"
#include "crypto/bfv/multiplier.hpp"

namespace psilab::bfv {

Prices::Prices(const costs::Costs& cost, const RingParameters& ring)
    : Prices(cost, ring.degree, ring.primes.size(),
             std::ranges::count_if(ring.primes,
                                   [](std::uint64_t prime) { return bit_length(prime) > kNarrowBits; })) {
  // The calibrated products have one further prime more than they have limbs.
  const std::size_t limbs = ring.primes.size();
  const double scale =
      static_cast<double>(limbs + Multiplier::further_limbs(ring)) / static_cast<double>(2 * limbs + 1);
  for (double* price : {&prepare, &tensor, &finish}) *price *= scale;
}

Prices::Prices(const costs::Costs& cost, std::size_t degree, std::size_t limbs, std::size_t wide_limbs) {
  const double wide = static_cast<double>(wide_limbs) / static_cast<double>(limbs);
  const double scale =
      ((1 - wide) * cost("ntt", degree) + wide * cost("wide ntt", degree)) / cost("ntt", kMeasuredDegree);
  const auto of = [&](const char* operation) { return scale * cost(operation, limbs); };
  table = scale * cost("bfv tables", 1);
  key = of("bfv key");
  load_key = of("bfv load key");
  encrypt = of("bfv encrypt");
  expand = of("bfv expand");
  ntt = of("bfv ntt");
  term = of("bfv term");
  factor = of("bfv factor");
  accumulate = of("bfv accumulate");
  prepare = of("bfv prepare");
  tensor = of("bfv tensor");
  finish = of("bfv finish");
  rerandomise = of("bfv rerandomise");
  rotate = of("bfv rotate");
  merge = of("RingPacker::pack");
  release = of("bfv release");
  decrypt = scale * cost("bfv decrypt", 1);
  // Those curves time eight transforms, and products that are worth about one more.
  wide_encoding_ = std::max(0.0, cost("wide ntt", degree) - cost("ntt", degree)) / 9;
}

Prices Prices::under(std::uint64_t plain_modulus) const {
  Prices prices = *this;
  if (bit_length(plain_modulus) > kNarrowBits) {
    for (double* price : {&prices.encrypt, &prices.term, &prices.factor, &prices.decrypt})
      *price += wide_encoding_;
  }
  return prices;
}

}  // namespace psilab::bfv
