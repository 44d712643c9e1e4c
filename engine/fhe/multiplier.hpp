#pragma once

#include <memory>
#include <span>
#include <utility>

#include "fhe/switch_key.hpp"

namespace psilab::fhe {

// Products of ciphertexts under a peer's key.
class Multiplier {
 public:
  // Reads the relinearisation key.
  Multiplier(const Ring& ring, Reader& in);

  // Inputs and result are in coefficient form.
  Ciphertext operator()(const Ciphertext& left, const Ciphertext& right) const;

 private:
  struct Evaluator;

  const Ring& ring_;
  SwitchKey key_;
  std::shared_ptr<const Evaluator> evaluator_;
};

// The product of one or more factors at the least depth. It serves ciphertexts and their predicted noise
// alike.
template <class Factor, class Multiply>
Factor balanced_product(std::span<Factor> factors, const Multiply& multiply) {
  if (factors.size() == 1) return std::move(factors.front());
  const std::size_t half = factors.size() / 2;
  return multiply(balanced_product(factors.first(half), multiply),
                  balanced_product(factors.subspan(half), multiply));
}

}  // namespace psilab::fhe
