#pragma once

#include "polynomial/plan.hpp"
#include "protocols/tclz23/equality.hpp"

namespace psilab::protocols::tclz23 {

const EqualityTest& test_of(const Request& request);
bool uses_oprf(const Request& request);
polynomial::Style style_of(const Request& request);

// The request that the polynomials are planned for.
Request for_polynomials(Request request);

// The cells that a run compares, and the bytes of each that keep a false match rare.
Count cells_of(const Request& request, const polynomial::Layout& layout);
std::size_t tag_bytes_of(const Request& request, const polynomial::Layout& layout);

Resolution resolve(const Request& request);

}  // namespace psilab::protocols::tclz23
