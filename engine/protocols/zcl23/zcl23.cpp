#include "core/huge_vector.hpp"
#include "families/unions/forecast.hpp"
#include "protocols/zcl23/parties.hpp"

namespace psilab::protocols::zcl23 {
namespace {

constexpr Count kMostItems = Count{1} << 30;  // so that a column's index has 32 bits

const Parameter<std::string> kOutput{
    "options.output", "The party that gets the union, and makes the store. Auto: large.", {kSmall, kLarge}};
const Parameter<unsigned> kColumns{"options.columns_per_1000",
                                   "Sparse columns of the key-value store for 1,000 of its items. "
                                   "Auto: 1,300 for a small store, and "
                                   "down to 1,223 for a large one.",
                                   {1223, 2000}};
const Parameter<unsigned> kCheckBytes{"options.check_bytes",
                                      "Bytes that a reply keeps of its second point, which is only compared. "
                                      "Auto: enough for a false match once in "
                                      "2^40 runs.",
                                      {2, sizeof(Point)}};

std::size_t table_bytes(unsigned window) {
  return (divide_up(groups::gls254::kOrderBits, window) << window) * sizeof(groups::gls254::Unpacked);
}

// The seconds of the operations on points, with tables for so many multiples.
struct TablePrices {
  TablePrices(const costs::Costs& cost, Count multiples)
      : window(groups::gls254::SumTable::window_for(multiples)),
        whole_table(cost("SumTable::of_multiples", Count{1} << window) +
                    cost("memory", std::min(table_bytes(window), kLeastHugeBytes))),
        multiple(cost("SumTable multiple", Count{1} << window)) {}

  [[nodiscard]] double table(unsigned points) const { return whole_table * share(points); }
  [[nodiscard]] double terms(unsigned points) const { return multiple * share(points); }
  // Of the windows that a multiple has.
  [[nodiscard]] double share(unsigned points) const {
    return static_cast<double>(divide_up(points, window)) /
           static_cast<double>(divide_up(groups::gls254::kOrderBits, window));
  }

  unsigned window;
  double whole_table;
  double multiple;
};

void forecast(const Plan& plan, costs::Forecast& forecast) {
  const costs::Costs& cost = forecast.cost;
  const Request& request = plan.request;
  const auto traffic = [](Count count, Format format) {
    return costs::Traffic::batched(count * format.bytes(), count, kCiphertextsInMessage);
  };
  const auto each = [](Count count, double seconds) {
    return costs::Work{static_cast<double>(count) * seconds,
                       static_cast<double>(divide_up(count, kCiphertextsInTask))};
  };
  const std::string receiver = plan.resolution.output_party;
  const std::string sender = plan.small_receives ? kLarge : kSmall;
  const Count columns = plan.shape.columns();
  const TablePrices encrypting(cost, 2 * columns);
  const TablePrices decoding(cost, plan.decoded_in_store());
  const double raise = plan.group_prices.raise;
  const bool unpacks_all = EncryptedStore::unpacks_all(plan.shape, plan.decoded_in_store());
  const ot::Transfers transfers(forecast, sender, receiver);

  const auto send_store = [&](Count held) {
    forecast.compute(receiver, request.compressing(held));
    // Peeling and solving visit about ten random places an item, in four lists of some 24 bytes an item.
    const double visit = cost("gather", 5 * held) / 5;
    forecast.compute(receiver, {3 * cost("CuckooTable::CuckooTable", held) + 10 * visit +
                                4 * costs::huge_vector_pages(cost, 24 * held)});
    forecast.pass(receiver, sender, sizeof(Point), {encrypting.whole_table});
    // Two multiples, and a product of scalars.
    forecast.pass(receiver, sender, traffic(columns, plan.column), each(columns, 2.1 * encrypting.multiple),
                  {cost("memory", columns * sizeof(Ciphertext))});
  };
  const auto make_tables = [&] {
    // The unpacked points, and the list of them that grew by doubling.
    const double unpacking =
        cost("gls254::unpack", 2 * columns) +
        cost("memory", 2 * columns * (sizeof(groups::gls254::Unpacked) + 2 * sizeof(Point)));
    forecast.compute(sender, {2 * (decoding.whole_table + decoding.table(plan.shape.dense)) +
                              (unpacks_all ? unpacking : 0)});
  };
  const double reply =
      2 * (decoding.multiple + decoding.terms(plan.shape.dense) +
           StoreShape::kSegments * (decoding.terms(1) + cost("gls254::unpack", unpacks_all ? 0 : 1)));

  forecast.pass(receiver, sender, sizeof(Seed));
  transfers.set_up(plan.group_prices);
  if (!plan.small_receives) {
    forecast.once([&] { send_store(plan.held); });
    make_tables();
  }
  forecast.for_queries(request.small_sizes, [&](Count size) {
    if (plan.small_receives) {
      send_store(size);
      make_tables();
    }
    const Count offered = plan.offered(size);
    if (offered == 0) return;
    forecast.compute(sender, request.compressing(offered));
    forecast.compute(sender, {cost("shuffle", offered) + cost("gather", offered)});
    forecast.pass(sender, receiver, traffic(offered, plan.reply), each(offered, reply), each(offered, raise));
    transfers.extend(offered);
    unions::forecast_records(forecast, offered, plan.item_bytes, request.large_size, receiver);
  });
}

bool small_receives_in(const Request& request) {
  return request.parameters.get(kOutput) == kSmall;
}

std::unique_ptr<Instance> resolve(const Request& request) {
  return small_receives_in(request) ? two_parties<Plan, Sender, Receiver>(forecast)(request)
                                    : two_parties<Plan, Receiver, Sender>(forecast)(request);
}

}  // namespace

Plan::Plan(const Request& asked)
    : GroupPlan(asked),
      small_receives(small_receives_in(asked)),
      held(small_receives ? largest_query(asked) : asked.large_size) {
  for (const auto& [key, size] :
       {std::pair{"sets.large", request.large_size}, {"sets.small", largest_query(request)}}) {
    if (size > kMostItems)
      throw BadParameter(key, key, " is ", size, ". zcl23 takes at most 2^30 items a set.");
  }
  resolution = oprf::resolve_items(request);
  resolve_store();
  resolve_formats();
  const Count most = offered(largest_query(request));
  item_bytes = unions::resolve_handover(request, most, resolution, small_receives ? kSmall : kLarge);
  resolution.parameters.set(kOutput, resolution.output_party);
  if (!small_receives) {
    resolution.stored.small = shape.columns() * sizeof(Ciphertext);
    resolution.shared_steps.setup = {"encode", "encrypt"};
  }
  constexpr Count kTableBytes = Count{32} << 20;
  const Count column_bytes = EncryptedStore::unpacks_all(shape, decoded_in_store()) ? 256 : 96;
  resolution.memory_bytes += kTableBytes + column_bytes * shape.columns() + 96 * most;
}

// A new item looks shared if its row is in the span of the receiver's. Then those rows and its own are
// dependent.
void Plan::resolve_store() {
  const unsigned least = least_columns_per_1000(held);
  const unsigned per_1000 = request.parameters.get(kColumns).value_or(least);
  if (per_1000 < least) {
    throw BadParameter(kColumns, kColumns, " is ", per_1000, ", but a store of ", held, " items needs ",
                       least, " to be solved quickly. Raise it, or leave it out.");
  }
  resolution.parameters.set(kColumns, per_1000);
  // A tiny store's sparse part would be dependent too often to help.
  constexpr Count kShortestSegment = 4;
  shape.segment = std::max(kShortestSegment, divide_up(held * per_1000, Count{1000} * StoreShape::kSegments));

  const double without_dense =
      dependent_sets_log2(shape, held + 1) + std::log2(static_cast<double>(decoded_in_run()));
  const double needed = std::ceil(without_dense - instance_share_log2(request, oprf::kFalseMatchLog2 - 1));
  shape.dense = static_cast<unsigned>(std::max(needed, 0.0));
  check_width(shape.dense, StoreShape::kMostDense);
  add_false_matches(resolution, without_dense - shape.dense);
}

// Any other new item's second point is uniform among 2^253. Two of an encoding's 256 bits are always zero,
// but those may be among the ones that are cut off.
void Plan::resolve_formats() {
  constexpr unsigned kLostBits = 3;
  const Count asked = decoded_in_run();
  const unsigned check_bytes =
      request.parameters.get(kCheckBytes)
          .value_or(divide_up(bits_to_compare(request, 1, asked, oprf::kFalseMatchLog2 - 1) + kLostBits, 8));
  resolution.parameters.set(kCheckBytes, check_bytes);
  add_false_matches(resolution, hashing::false_matches_log2(1, asked, 8 * check_bytes - kLostBits));
  reply = {.second_bytes = check_bytes};
}

Protocol declare() {
  return {.name = "zcl23",
          .title = "Private set union from an encrypted key-value store",
          .paper =
              "Zhang, Chen, Liu, Zhang and Lin, Linear Private Set Union from Multi-Query Reverse Private "
              "Membership Test (USENIX Security 2023)",
          .operation = Operation::kUnion,
          .learns = std::string(unions::kLearnsUnion) +
                    " With options.output: small, as in the preset tclz23, the two change places. The unions "
                    "of several queries then show which of the small party's items are shared.",
          .parameters = {kOutput, kColumns, kCheckBytes, unions::kItemBytes},
          .presets = {{.name = "tclz23",
                       .help = "As in tclz23's Table 3: the small party gets the union, replies are whole, "
                               "and a store of 1,024 items is as long as the authors'.",
                       .item_bits = 128,
                       .values = {kOutput.is(kSmall), kColumns.is(1800), kCheckBytes.is(sizeof(Point))}}},
          .resolve = resolve};
}

}  // namespace psilab::protocols::zcl23
