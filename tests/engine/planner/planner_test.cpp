#include "planner/planner.hpp"

#include "calibration/calibrate.hpp"
#include "harness.hpp"

namespace psilab::planner {
namespace {

using harness::answer_to;
using nlohmann::json;

TEST(Costs, FollowPowersOfTheSize) {
  const costs::Costs cost({{"sort", {{10, 1}, {100, 100}}}, {"copy", {{8, 2}}}, {"hash", {{1, 1}, {4, 1}}}});
  EXPECT_NEAR(cost("sort", 50), 25, 1e-9);
  EXPECT_NEAR(cost("sort", 1000), 10000, 1e-6);
  EXPECT_NEAR(cost("sort", 5), 0.5, 1e-9);
  EXPECT_NEAR(cost("copy", 80), 20, 1e-9);
  EXPECT_NEAR(cost("hash", 40), 10, 1e-9);
  EXPECT_THROW(costs::Costs({{"sort", {{10, 1}, {5, 2}}}}), Error);
}

TEST(Costs, TheTypicalOnesAreThoseThatAreMeasured) {
  const costs::Curves measured = calibration::calibrate();
  for (const auto& [operation, curve] : measured)
    EXPECT_TRUE(costs::typical_curves().contains(operation)) << operation;
  for (const auto& [operation, curve] : costs::typical_curves())
    EXPECT_TRUE(measured.contains(operation) || operation.starts_with("threshold")) << operation;
}

// Receiving costs twice as much.
costs::Costs socket_costs(double message, double byte) {
  return costs::Costs({{"send", {{1, message}}},
                       {"send bytes", {{1, byte}}},
                       {"receive", {{1, 2 * message}}},
                       {"receive bytes", {{1, 2 * byte}}}});
}

TEST(Forecast, ChargesEachMessageThoughItTellsFewer) {
  costs::Forecast forecast(socket_costs(1, 0.001), 1, 1);
  forecast.pass(costs::kLarge, costs::kSmall, {2000, 1000});
  EXPECT_NEAR(forecast.totals().small_cpu_seconds, 2 * (1000 + 10), 1e-6);
  EXPECT_NEAR(forecast.totals().seconds, 3 * (1000 + 10), 1e-6);
}

TEST(Forecast, AShortLastMessageTakesItsShareOfTheWork) {
  costs::Forecast forecast(socket_costs(1e-15, 1e-15), 1, 1);
  forecast.send(costs::kLarge, costs::kSmall, costs::Traffic::batched(1000 - 3 * 8, 25, 10), {5});
  std::vector<double> seconds;
  std::uint64_t bytes = 0;
  for (const net::Event& event : forecast.stages().front().events.at(costs::kLarge)) {
    if (event.kind == net::EventKind::kCompute) seconds.push_back(event.seconds);
    bytes += event.bytes;
  }
  EXPECT_EQ(seconds, std::vector<double>({2, 2, 1}));
  EXPECT_EQ(bytes, 1000);
}

TEST(Forecast, CountsFramesAndSharesWorkAmongThreads) {
  costs::Forecast forecast(socket_costs(1e-15, 1e-15), 2, 1);
  forecast.pass(costs::kLarge, costs::kSmall, {1000, 100}, {6, 3});
  const std::vector<std::uint64_t> sizes{5, 5, 7};
  forecast.for_queries(
      sizes, [&](std::uint64_t size) { forecast.pass(costs::kSmall, costs::kLarge, size, {1, 9}); });
  const costs::Forecast::Totals totals = forecast.totals();
  EXPECT_EQ(totals.bytes, 1000 + 100 * 8 + 17 + 3 * 8);
  EXPECT_NEAR(totals.seconds, 4 + 3, 1e-6);
  EXPECT_NEAR(totals.small_cpu_seconds, 3, 1e-6);
  EXPECT_THROW(forecast.receive(costs::kLarge, costs::kSmall), Error);
}

TEST(Forecast, ThreadsDoNotShareSerialWork) {
  costs::Forecast forecast(socket_costs(1e-15, 1e-15), 1, 4);
  forecast.pass(costs::kSmall, costs::kLarge, {1000, 2}, costs::threaded(10, 2));
  EXPECT_NEAR(forecast.totals().seconds, 2 + 2, 1e-6);
  EXPECT_NEAR(forecast.totals().small_cpu_seconds, 10, 1e-6);
}

TEST(Planner, TheLinkDecides) {
  const auto test = [](double bandwidth) {
    return answer_to("tclz23", {{"large_size", 1 << 16}, {"small_sizes", {1000}}, {"bandwidth", bandwidth}})
        .at("parameters")
        .at("options.test");
  };
  EXPECT_EQ(test(1e6), "pub");
  EXPECT_EQ(test(1e10), "sym");
}

TEST(Planner, NoObjectiveWeakensTheGuaranteesOrOverrulesTheStudy) {
  for (const char* protocol : {"cm25", "clr17", "ra18", "kkrt16", "psz16", "tclz23", "jsz22"}) {
    for (const char* objective : {"time", "bytes", "small-cpu"}) {
      SCOPED_TRACE(text(protocol, " for ", objective));
      json request{
          {"large_size", 70001}, {"small_sizes", {3, 90}}, {"objective", objective}, {"bandwidth", 1e7}};
      const json chosen = answer_to(protocol, request);
      EXPECT_LE(chosen.at("guarantees").at("error_bound_log2"), -40);
      EXPECT_TRUE(chosen["guarantees"]["flooding_bits"].is_null() ||
                  chosen["guarantees"]["flooding_bits"] >= 40);

      request.update({{"objective", "time"}, {"bandwidth", 1e10}, {"parameters", chosen.at("parameters")}});
      EXPECT_EQ(answer_to(protocol, request).at("parameters"), chosen.at("parameters"));
    }
  }
}

}  // namespace
}  // namespace psilab::planner
