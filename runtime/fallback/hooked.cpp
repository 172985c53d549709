// Hooks as kernels of their own, with dense arrays in the workspace between them and the transforms.
#include <utility>

#include "runtime/fallback/unfused.hpp"
#include "runtime/support/failure.hpp"

namespace fftune {
namespace {

std::unique_ptr<Executor> without_hooks(const Workload& workload, double scale, Terms terms,
                                        const std::shared_ptr<const Parts>& parts) {
  if (workload.walled()) return make_walled(workload, scale, parts);
  return std::make_unique<Unfused>(workload, scale, terms, parts);
}

// What is left of the workload without its hooks: all of it or, round a `middle`, one leg.
std::vector<Workload> between_hooks(Workload workload) {
  const bool whole = workload.middle() != Middle::code;
  workload.code = {};
  if (whole) return {workload};
  std::vector<Workload> legs = workload.legs();
  for (Workload& leg : legs) {
    leg.from = workload.from;
    leg.keep = workload.keep;
  }
  return legs;
}

class Hooked final : public Executor {
 public:
  Hooked(const Workload& workload, double scale, Terms terms, const std::shared_ptr<const Parts>& parts,
         const Program& pointwise) {
    const std::vector<Workload> legs = between_hooks(workload);
    size_t hooks = 0;
    const auto add_hook = [&](Home from, Home to) {
      Program one = pointwise;
      for (Variant& variant : one.variants) variant.steps = {variant.steps.at(hooks)};
      ++hooks;
      links_.push_back({parts->load(one, workload), from, to});
    };
    const auto add_leg = [&](const Workload& leg, Home from, Home to) {
      links_.push_back({without_hooks(leg, &leg == &legs.back() ? scale : 1, terms, parts), from, to});
    };
    const auto room_for = [&](const Rows& rows) -> Home {
      const auto bytes = static_cast<int64_t>(rows.scalars() * parts->scalar_size);
      return std::exchange(staged_bytes_, staged_bytes_ + round_up(bytes, kWorkspaceAlignment));
    };

    if (pointwise.variants.empty()) refuse("the hooks of " + to_string(workload) + " were not compiled");
    Home data = workload.code.has(Moment::before) ? room_for(workload.input()) : kCallers;
    if (data) add_hook(kCallers, data);
    if (legs.size() > 1) {
      const Home modes = room_for(legs[0].output());
      add_leg(legs[0], data, modes);
      data = workload.fields[0] == workload.fields[1] ? modes : room_for(legs[1].input());
      add_hook(modes, data);
    }
    const Home result = workload.code.has(Moment::after) ? room_for(workload.output()) : kCallers;
    add_leg(legs.back(), data, result);
    if (result) add_hook(result, kCallers);
  }

  size_t workspace_bytes() const override {
    size_t most = 0;
    for (const Link& link : links_) most = std::max(most, link.executor->workspace_bytes());
    return kWorkspaceAlignment + staged_bytes_ + most;
  }

  void enqueue(const Buffers& buffers, CUstream_st* stream) const override {
    char* const staged = align_workspace(buffers.workspace);
    for (const auto& [executor, from, to] : links_) {
      executor->enqueue({from ? staged + *from : buffers.in, to ? staged + *to : buffers.out,
                         staged + staged_bytes_, buffers.further},
                        stream);
    }
  }

 private:
  using Home = std::optional<size_t>;  // an array's offset in the workspace
  static constexpr Home kCallers{};

  struct Link {
    std::unique_ptr<Executor> executor;
    Home from, to;
  };

  std::vector<Link> links_;
  size_t staged_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Executor> make_unfused(const Workload& workload, double scale, Terms terms,
                                       const std::shared_ptr<const Parts>& parts, const Program& pointwise) {
  if (workload.code) return std::make_unique<Hooked>(workload, scale, terms, parts, pointwise);
  return without_hooks(workload, scale, terms, parts);
}

}  // namespace fftune
