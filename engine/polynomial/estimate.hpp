#pragma once

#include "polynomial/candidates.hpp"

// Quick guesses that rank the candidates. Whichever wins is then checked against the noise model itself.
namespace psilab::polynomial {

// The bits of q that a candidate needs to decrypt, and to flood by so many bits.
double modulus_bits(const Candidate& candidate, const protocols::Request& request, unsigned flooding_bits);

// Whether coefficients of that many limbs are worth keeping in NTT form.
bool keeps_ntt_form(const Layout& layout, Style style, std::size_t limbs);

// What the request's objective minimises, in seconds.
double cost(const Candidate& candidate, const protocols::Request& request, Style style, double bits,
            std::size_t limbs);

}  // namespace psilab::polynomial
