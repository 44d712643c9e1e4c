#pragma once

#include "hashing/shape.hpp"
#include "protocols/protocol.hpp"

// Checks of the study keys that protocols with a cuckoo table share.
namespace psilab::protocols {

// Throws BadParameter unless the bins hold the items of the study key `set` at a failure rate of 2^-40.
void check_given_bins(const hashing::CuckooShape& shape, const char* set, Count items);

// Adds a note where the run expects more than 2^-40 of them.
void note_false_matches(Resolution& resolution);

}  // namespace psilab::protocols
