#pragma once

#include <cstdint>

namespace psilab {

// With free page reporting, Linux gives each free block of 2 MB back to a virtual machine's host within about
// two seconds. The next process to touch it waits several times as long, so a run's time would depend on what
// ran just before. This has the host back so many bytes of free pages, which Linux then hands out first, on
// the calling thread's core above all. They stay backed until the process ends. On other machines it does
// nothing.
void back_free_pages(std::uint64_t bytes);

// The most memory that this process has held at once, apart from what back_free_pages() touched.
std::uint64_t peak_rss_bytes();

}  // namespace psilab
