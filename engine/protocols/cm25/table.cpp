#include "protocols/cm25/table.hpp"

#include "hashing/compress.hpp"
#include "hashing/cuckoo_table.hpp"
#include "hashing/permutation_hash.hpp"

namespace psilab::protocols::cm25 {
namespace {

std::vector<std::uint32_t> locate(const hashing::PermutationHash& hash, unsigned functions,
                                  std::span<const Item> items, ThreadPool& pool) {
  std::vector<std::uint32_t> bins(items.size() * functions);
  pool.for_ranges(items.size(), 1 << 14, [&](std::size_t begin, std::size_t end) {
    hash.locate(items.subspan(begin, end - begin), std::span(bins).subspan(begin * functions));
  });
  return bins;
}

}  // namespace

std::vector<Lookup> look_up(const ItemSet& set, const Plan& plan, const HashKeys& keys, ThreadPool& pool) {
  const hashing::CuckooShape& shape = plan.table.shape;
  const hashing::PermutationHash hash(shape, keys.locations);
  const std::vector<Item> items = hashing::compress(set, plan.table.compared_bits, keys.compression, pool);
  const std::vector<std::uint32_t> bins = locate(hash, shape.functions, items, pool);

  std::vector<Lookup> lookups(items.size());
  for (std::size_t i = 0; i < items.size(); ++i) {
    lookups[i].table = static_cast<unsigned>(bins[i * shape.functions] / shape.bins_per_table());
    for (unsigned function = 0; function < shape.functions; ++function) {
      const std::uint64_t bin = bins[i * shape.functions + function] % shape.bins_per_table();
      lookups[i].candidates.push_back({bin / plan.sender.ring.degree, bin % plan.sender.ring.degree,
                                       static_cast<std::uint64_t>(hash.stored(items[i], function))});
    }
  }
  return lookups;
}

void send_table(const ItemSet& set, const Plan& plan, const HashKeys& keys, const fhe::Encoder& encoder,
                const fhe::SecretKey& secret, Session& session) {
  session.meter.step("cuckoo hashing");
  const hashing::CuckooShape& shape = plan.table.shape;
  const hashing::PermutationHash hash(shape, keys.locations);
  const std::vector<Item> items =
      hashing::compress_distinct(set, plan.table.compared_bits, keys.compression, session.pool);
  const std::vector<std::uint32_t> bins = locate(hash, shape.functions, items, session.pool);
  const hashing::CuckooTable table(shape, bins, secure_random());

  session.meter.step("set encryption");
  const std::size_t degree = plan.sender.ring.degree;
  const auto encode = [&](std::size_t ciphertext) {
    fhe::Poly values = fhe::Poly::filled(shape.tables, degree, plan.table.sender_dummy);
    const std::size_t used = std::min(degree, shape.bins_per_table() - ciphertext * degree);
    for (unsigned k = 0; k < shape.tables; ++k) {
      const std::uint64_t first = k * shape.bins_per_table() + ciphertext * degree;
      // Fetched in a loop of their own, the items' cache misses overlap.
      std::vector<Item> held(used);
      for (std::size_t i = 0; i < used && !items.empty(); ++i) {
        held[i] = items[std::min<std::size_t>(table.occupant(first + i), items.size() - 1)];
      }
      for (std::size_t i = 0; i < used; ++i) {
        const auto stored = static_cast<std::uint64_t>(hash.stored(held[i], table.function(first + i)));
        values[k][i] =
            table.occupant(first + i) == hashing::CuckooTable::kEmpty ? plan.table.sender_dummy : stored;
      }
    }
    return plan.flow.packed ? encoder.from_coefficients(std::move(values))
                            : encoder.from_slots(std::move(values));
  };
  const std::size_t size = fhe::ciphertext_size(plan.sender.ring);
  Bytes message;
  for (std::size_t first = 0; first < plan.table_ciphertexts(); first += kCiphertextsPerMessage) {
    const std::size_t count = std::min(kCiphertextsPerMessage, plan.table_ciphertexts() - first);
    message.resize(count * size);
    session.pool.for_each(count, [&](std::size_t i) {
      Writer out({&message[i * size], size});
      secret.write_ciphertext(encode(first + i), out);
    });
    session.channel.send(message);
  }
}

EncryptedTable::EncryptedTable(const Plan& plan, const fhe::Ring& ring, Session& session) {
  session.meter.step("set encryption");
  for (std::size_t first = 0; first < plan.table_ciphertexts(); first += kCiphertextsPerMessage) {
    const std::size_t count = std::min(kCiphertextsPerMessage, plan.table_ciphertexts() - first);
    Reader in(
        messages_.emplace_back(session.channel.receive(count * fhe::ciphertext_size(plan.sender.ring))));
    for (std::size_t i = 0; i < count; ++i) ciphertexts_.emplace_back(ring, in);
  }
}

}  // namespace psilab::protocols::cm25
