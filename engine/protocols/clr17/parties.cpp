#include "protocols/clr17/parties.hpp"

namespace psilab::protocols::clr17 {

using fhe::Ciphertext;
using fhe::Poly;
using polynomial::kPartitionsPerMessage;
using polynomial::Powers;

namespace {

std::size_t slots_size(const polynomial::Layout& layout) {
  return packed_size(layout.ring_degree, bit_length(layout.plain_modulus));
}

}  // namespace

polynomial::Style style_of(const Request& request) {
  return {.sender_learns = request.parameters.get<std::string>("options.output") == "large"};
}

void Sender::set_up(const ItemSet& set) {
  // 1.
  session_.meter.step("hashing");
  send_hash_keys();
  set_.emplace(hash(compress(set)));
  bins_.emplace(*set_, plan_.layout, /*shuffled=*/true, session_.pool);

  // 4.
  session_.meter.step("pre-processing");
  evaluator_.emplace(plan_, *bins_, session_.pool);
  if (!plan_.style.sender_learns) {
    bins_.reset();
    set_.reset();
  }
  session_.meter.step("keys");
  evaluator_->receive_keys(session_.channel);
}

// 6b, with the random factor of equation 3. Each row is zero at a match, and otherwise tells nothing.
std::vector<Ciphertext> Sender::blinded_rows(std::span<const Powers> planes, std::size_t group,
                                             std::uint64_t partition) const {
  const fhe::Ring& ring = evaluator_->ring();
  const fhe::Encoder& encoder = evaluator_->encoder();
  std::vector<Ciphertext> rows(plan_.rows);
  if (plan_.layout.exact) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const Poly factor =
          row == 0 ? encoder.random_units(ring.degree()) : encoder.random_values(ring.degree());
      rows[row] = evaluator_->evaluate(planes.front(), group, partition, &factor);
    }
    return rows;
  }
  // An item over several slots: random combinations of its polynomials, so that a match of a part does not
  // show.
  for (std::size_t plane = 0; plane < planes.size(); ++plane) {
    Ciphertext value = evaluator_->evaluate(planes[plane], plane * plan_.groups() + group, partition);
    ring.to_ntt(value);
    for (Ciphertext& row : rows) {
      const Poly factor = ring.as_factor(encoder.from_slots(encoder.random_values(ring.degree())));
      ring.add_product(row.c0, value.c0, factor);
      ring.add_product(row.c1, value.c1, factor);
      row.in_ntt_form = true;
    }
  }
  return rows;
}

std::optional<ItemSet> Sender::query(std::size_t query, const ItemSet& set) {
  session_.meter.step("powers");
  if (small_sizes_.at(query) == 0)
    return plan_.style.sender_learns ? std::optional(set.subset({})) : std::nullopt;
  if (plan_.style.sender_learns) return query_for_itself(set);
  answer_query([this](auto... where) { return blinded_rows(where...); });
  return std::nullopt;
}

// Section 5.2: the rows are masked, and the receiver decrypts them and sends them back. A zero would name
// only a partition, so the last rows also have the receiver's values added, which are left standing at a
// match.
ItemSet Sender::query_for_itself(const ItemSet& set) {
  const fhe::Ring& ring = evaluator_->ring();
  const fhe::Encoder& encoder = evaluator_->encoder();
  const std::uint64_t partitions = plan_.layout.partitions;
  std::vector<Poly> masks(plan_.groups() * partitions * plan_.rows);
  answer_query([&](std::span<const Powers> planes, std::size_t group, std::uint64_t partition) {
    std::vector<Ciphertext> rows = blinded_rows(planes, group, partition);
    for (std::size_t plane = 0; plane < planes.size(); ++plane) {
      Ciphertext& row = rows[rows.size() - planes.size() + plane];
      ring.to_ntt(row);
      ring.add(row.c0, planes[plane][1].narrow.c0);
      ring.add(row.c1, planes[plane][1].narrow.c1);
    }
    for (std::size_t row = 0; row < rows.size(); ++row) {
      Poly& mask = masks[(group * partitions + partition) * rows.size() + row];
      mask = encoder.random_values(ring.degree());
      ring.from_ntt(rows[row]);
      ring.add(rows[row].c0, ring.scaled(encoder.from_slots(mask.copy())));
    }
    return rows;
  });

  session_.meter.step("result");
  std::vector<bool> matches(set_->members());
  Poly returned(1, ring.degree());
  for (std::size_t group = 0; group < plan_.groups(); ++group) {
    for (std::uint64_t first = 0; first < partitions; first += kPartitionsPerMessage) {
      const std::uint64_t end = std::min(first + kPartitionsPerMessage, partitions);
      const Bytes message = session_.channel.receive((end - first) * plan_.rows * slots_size(plan_.layout));
      Reader in(message);
      for (std::uint64_t partition = first; partition < end; ++partition) {
        const std::span rows =
            std::span(masks).subspan((group * partitions + partition) * plan_.rows, plan_.rows);
        for (Poly& row : rows) {
          in.residues(returned[0], plan_.layout.plain_modulus);
          ring.plain_modulus().subtract(returned[0], row[0], row[0]);
        }
        mark_matches(rows, group, partition, matches);
      }
    }
  }
  return set.subset(set_->items_of(matches));
}

void Sender::mark_matches(std::span<const Poly> rows, std::size_t group, std::uint64_t partition,
                          std::vector<bool>& matches) const {
  const polynomial::Layout& layout = plan_.layout;
  const std::span<const Poly> values = rows.last(layout.item_slots);
  for (std::size_t slot = 0;
       slot < std::min(layout.ring_degree, layout.shape.bins - group * layout.ring_degree); ++slot) {
    if (layout.exact && rows.front()[0][slot] != 0) continue;
    for (const std::uint32_t placement : bins_->partition(group * layout.ring_degree + slot, partition)) {
      unsigned equal = 0;
      while (placement != polynomial::Bins::kEmpty && equal < values.size() &&
             values[equal][0][slot] == set_->value(placement, equal)) {
        ++equal;
      }
      if (equal == values.size()) matches[placement / layout.shape.functions] = true;
    }
  }
}

std::optional<ItemSet> Receiver::query(std::size_t /*query*/, const ItemSet& set) {
  // 1 and 5.
  session_.meter.step("encryption");
  if (set.size() == 0) return plan_.style.sender_learns ? std::nullopt : std::optional(set);
  const polynomial::HashedSet hashed = hash(compress(set));
  const std::vector<std::uint32_t> bins = querier_->ask(hashed);

  // 7.
  session_.meter.step("decryption");
  if (!plan_.style.sender_learns) return set.subset(hashed.items_of(querier_->read_matches(bins)));
  querier_->read([&](std::size_t, std::uint64_t, std::span<const Poly> rows) {
    Bytes message(rows.size() * slots_size(plan_.layout));
    Writer out(message);
    for (const Poly& row : rows) out.bits(row[0], bit_length(plan_.layout.plain_modulus));
    session_.channel.send(message);
  });
  return std::nullopt;
}

}  // namespace psilab::protocols::clr17
