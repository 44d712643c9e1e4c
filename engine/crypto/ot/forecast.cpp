#include "crypto/ot/forecast.hpp"

#include "crypto/ot/waksman.hpp"

namespace psilab::ot {

void Transfers::set_up(const groups::Prices& group) const {
  // The columns' streams and the code that runs for the first time take about so many fresh pages.
  const costs::Work starting{forecast_.cost("memory", 1 << 19)};
  forecast_.compute(sender_, starting);
  groups::forecast_oprf(forecast_, group, sender_, receiver_, kBlockBits);
  forecast_.compute(receiver_, starting);
  forecast_.compute(receiver_, {2 * kBlockBits * (group.mask + group.tag)});
}

void Transfers::extend(std::uint64_t count) const {
  const costs::Work work{forecast_.cost("transfers", count)};
  forecast_.pass(receiver_, sender_, rows(count), work, work);
}

void Transfers::permute(Runs runs) const {
  const costs::Costs& cost = forecast_.cost;
  const std::uint64_t switches = runs.copies * count_switches(runs.wires);
  const double transfers = cost("transfers", switches);
  const double shares = cost("share_permuted", switches * std::max(runs.width, sizeof(Block) / 2));
  forecast_.compute(receiver_,
                    {static_cast<double>(runs.copies) * cost("route", count_switches(runs.wires))});
  forecast_.send(receiver_, sender_, rows(switches), {transfers});
  forecast_.answer(sender_, receiver_,
                   costs::Traffic::batched(switches * runs.width, switches, MatrixReceiver::kRowsInMessage),
                   {transfers + shares});
  forecast_.receive(receiver_, sender_, {shares});
}

void Transfers::multipoint(MultipointShape shape, std::uint64_t asked, std::uint64_t answered) const {
  const costs::Costs& cost = forecast_.cost;
  extend(shape.width);
  forecast_.pass(sender_, receiver_, sizeof(Seed));
  const auto width = static_cast<double>(shape.width);
  forecast_.pass(sender_, receiver_, {shape.bytes(), shape.width / 8},
                 costs::threaded(width * cost("multipoint ask", asked)),
                 {width * cost("multipoint answer", answered) + 2 * cost("copy", shape.bytes())});
  forecast_.compute(sender_, costs::threaded(cost("hash", asked)));
  forecast_.compute(receiver_, costs::threaded(cost("hash", answered)));
}

}  // namespace psilab::ot
