#pragma once

#include "fhe/modulus.hpp"

namespace psilab::polynomial {

// Many polynomials at once, one a slot. From limb i holding each one's root i, gives the monic products'
// coefficients from the constant term up. The slots are a multiple of kRootSlots.
fhe::Poly from_roots(const fhe::Poly& roots, const fhe::Modulus& modulus);

inline constexpr std::size_t kRootSlots = 32;

}  // namespace psilab::polynomial
