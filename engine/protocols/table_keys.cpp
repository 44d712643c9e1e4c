#include "protocols/table_keys.hpp"

#include <algorithm>
#include <cmath>

#include "hashing/capacity.hpp"

namespace psilab::protocols {

void check_given_bins(const hashing::CuckooShape& shape, const char* set, Count items) {
  if (shape.bins % shape.tables != 0 || shape.bins_per_table() < shape.functions) {
    throw BadParameter("hashing.bins", "hashing.bins is ", shape.bins, ", but it must be a multiple of the ",
                       shape.tables, " table(s), with a bin in each for all ", shape.functions,
                       " functions. Raise it to ",
                       round_up(std::max<Count>(shape.bins, shape.tables * shape.functions), shape.tables),
                       ", or leave it out.");
  }
  if (hashing::cuckoo_failure_log2(shape, items) <= -40) return;
  const Count enough = hashing::cuckoo_bins(shape, items, -40);
  throw BadParameter("hashing.bins", set, " has ", items, " items, but ", shape.bins, " bins hold at most ",
                     hashing::cuckoo_capacity(shape, -40), " at a failure rate of 2^-40. Raise ",
                     enough == 0 ? "hashing.functions or hashing.max_evictions."
                                 : text("hashing.bins to ", enough, ", or leave it out."));
}

void note_false_matches(Resolution& resolution) {
  const double expected = resolution.guarantees.false_matches_log2;
  if (expected <= -40) return;
  resolution.notes.push_back(text("Items are compared on so few bits that the run expects 2^",
                                  std::round(expected * 10) / 10, " false matches."));
}

}  // namespace psilab::protocols
