#include "fhe/multiplier.hpp"

#include <seal/ciphertext.h>
#include <seal/context.h>
#include <seal/evaluator.h>

namespace psilab::fhe {
namespace {

seal::SEALContext make_context(const RingParameters& ring) {
  seal::EncryptionParameters parameters(seal::scheme_type::bfv);
  std::vector<seal::Modulus> primes(ring.primes.begin(), ring.primes.end());
  primes.emplace_back(ring.special_prime);
  parameters.set_poly_modulus_degree(ring.degree);
  parameters.set_coeff_modulus(primes);
  parameters.set_plain_modulus(ring.plain_modulus());
  return {parameters, /*expand_mod_chain=*/false};
}

}  // namespace

struct Multiplier::Evaluator {
  explicit Evaluator(const RingParameters& ring) : context(make_context(ring)), evaluator(context) {}

  [[nodiscard]] seal::Ciphertext import(const Ciphertext& ciphertext) const {
    seal::Ciphertext result(context, context.first_parms_id(), 3);
    result.resize(2);
    std::ranges::copy(ciphertext.c0.values(), result.data(0));
    std::ranges::copy(ciphertext.c1.values(), result.data(1));
    return result;
  }

  seal::SEALContext context;
  seal::Evaluator evaluator;
};

Multiplier::Multiplier(const Ring& ring, Reader& in)
    : ring_(ring), key_(ring, in), evaluator_(std::make_shared<Evaluator>(ring.parameters())) {}

Ciphertext Multiplier::operator()(const Ciphertext& left, const Ciphertext& right) const {
  seal::Ciphertext product = evaluator_->import(left);
  evaluator_->evaluator.multiply_inplace(product, evaluator_->import(right));
  const auto part = [&](std::size_t index) {
    Poly poly(ring_.limbs(), ring_.degree());
    std::copy_n(product.data(index), poly.values().size(), poly.values().begin());
    return poly;
  };
  Ciphertext result = key_.apply(part(2), false);
  ring_.from_ntt(result);
  ring_.divide_by_special(result.c0, false);
  ring_.divide_by_special(result.c1, false);
  ring_.add(result.c0, part(0));
  ring_.add(result.c1, part(1));
  return result;
}

}  // namespace psilab::fhe
