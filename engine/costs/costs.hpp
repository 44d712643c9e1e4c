#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace psilab::costs {

// An operation's seconds at a few sizes, the smallest first.
using Curve = std::vector<std::pair<double, double>>;
using Curves = std::map<std::string, Curve, std::less<>>;

// What the engine's operations take on one core of some machine. calibration/ measures them, and says what
// each one's size counts.
class Costs {
 public:
  // Those of a typical machine.
  Costs();
  // Operations that `measured` lacks stay typical. Throws if a curve is empty or out of order.
  explicit Costs(const Curves& measured);

  // Between measured sizes the time follows a power of the size. Below them, and above 2^30, it is
  // proportional.
  [[nodiscard]] double seconds(std::string_view operation, double size) const;

  template <class Number>
  double operator()(std::string_view operation, Number size) const {
    return seconds(operation, static_cast<double>(size));
  }

 private:
  std::shared_ptr<const Curves> curves_;
};

const Curves& typical_curves();

}  // namespace psilab::costs
