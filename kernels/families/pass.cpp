#include "kernels/families/pass.hpp"

#include <algorithm>

#include "kernels/schedule/schedule.hpp"
#include "runtime/support/factors.hpp"

namespace fftune {

std::vector<const HookSite*> Pass::hooks() const {
  std::vector<const HookSite*> sites;
  for (const Place place : places()) {
    if (port(place).hook) sites.push_back(port(place).hook.get());
  }
  return sites;
}

double Pass::weight(Place place) const {
  const Port& at = port(place);
  return at.hook ? at.hook->bytes / bytes(at) / (place == Place::factors ? fields() : 1) : 1;
}

// Where an earlier pass did all of an axis, a loop runs over just the modes that are kept.
bool Pass::prunes(const Axis& axis) const {
  return axis.length > 1 && !sink.window.along(axis.name).covers(axis.length * axis.sink_weight);
}

bool Pass::prunes() const {
  return std::ranges::any_of(axes, [&](const Axis& axis) { return prunes(axis); });
}

Band Pass::live(const Axis& axis, int weight) const {
  if (!prunes(axis)) return {};
  Band band = sink.window.along(axis.name);
  if (mirrors()) band = {std::max(band.low, band.mirrored().low), std::max(band.high, band.mirrored().high)};
  const int64_t step = int64_t{weight} * axis.sink_weight;
  return {ceil_div(band.low, step), ceil_div(band.high, step)};
}

int64_t Pass::stored(const Axis& axis) const {
  const int64_t whole = halves() && &axis == &axes.back() ? axis.length / 2 + 1 : axis.length;
  return prunes(axis) ? std::min(whole, sink.window.along(axis.name).slots(axis.length * axis.sink_weight))
                      : whole;
}

double Pass::share_in_window(bool at_sink) const {
  double share = 1;
  for (const Axis& axis : axes) {
    if (at_sink && !prunes(axis)) continue;
    const int64_t length = int64_t{axis.length} * axis.weight(at_sink);
    const int64_t whole = at_sink && mirrors() && &axis == &axes.back() ? length / 2 + 1 : length;
    const int64_t held = (at_sink ? sink : source).window.along(axis.name).slots(length);
    share *= std::min(1.0, static_cast<double>(held) / static_cast<double>(whole));
  }
  return share;
}

double Pass::least_live_share() const {
  double share = 1;
  for (const Axis& axis : axes) {
    if (!prunes(axis)) continue;
    for (const int radix : divisors(axis.length / (&axis == axes.data() ? cluster : 1))) {
      if (radix <= (halves() ? 2 : 1) * kMaxHeld)
        share = std::min(share, static_cast<double>(live(axis, 1).slots(radix)) / radix);
    }
  }
  return share;
}

int64_t Pass::least_cells() const {
  int64_t points = fields();
  for (const Axis& axis : axes) points *= axis.length;
  const int64_t cells = (halves() ? points / 2 : points) / cluster;
  return static_cast<int64_t>(static_cast<double>(cells) * least_live_share());
}

}  // namespace fftune
