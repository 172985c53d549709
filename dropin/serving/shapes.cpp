#include "dropin/serving/shapes.hpp"

#include "dropin/serving/worth.hpp"

namespace fftune {
namespace {

constexpr int kMaxPlanners = 2;  // a transform and its inverse
// No plan is begun once planners have held the program up for this long, and this share of its time.
constexpr double kFreeSeconds = 0.5;
constexpr double kHeldShare = 0.05;

}  // namespace

Shape& Shapes::find(uint64_t context, const Workload& workload, size_t workspace_limit) {
  std::unique_lock lock(mutex_);
  Shape& shape = shapes_[{context, workload, workspace_limit}];
  lock.unlock();
  std::call_once(shape.looked_up_, [&] {
    shape.context_ = context;
    shape.workload_ = workload;
    shape.workspace_limit_ = workspace_limit;
    shape.calls_to_go_ = calls_that_earn_a_plan(workload);
    Visits::Ticket ticket(visits_, context, /*beside=*/false);
    ask(shape, plan_first_ ? &ticket : nullptr);
    if (plan_first_) want(shape);
    shape.hopeful_ = !plan_first_ && shape.offer().prospect != Offer::Prospect::none;
  });
  return shape;
}

void Shapes::ask(Shape& shape, Landlord* landlord) {
  Offer offer;
  try {
    offer = gpu_.offer(shape.workload_, shape.workspace_limit_, landlord);
  } catch (const std::exception& error) {
    offer.handling = {
        .name = to_string(shape.workload_), .note = error.what(), .standing = Handling::Standing::untuned};
  }
  if (!shape.offers_.empty() && offer.prospect == Offer::Prospect::none) shape.offer().tally->want(0);
  shape.offer_ = &shape.offers_.emplace_back(CountedOffer{offer, &ledger_.tally(offer.handling)});
}

// The launcher makes the plan once the program has ended, unless this process gets that far.
void Shapes::want(Shape& shape) {
  const CountedOffer& offer = shape.offer();
  if (offer.prospect == Offer::Prospect::plan) offer.tally->want(shape.workspace_limit_);
}

void Shapes::note_call(Shape& shape, CUstream_st* stream) noexcept try {
  visits_.admit(stream);
  if (!shape.hopeful_.load(std::memory_order_relaxed)) return;
  // The plan of a near batch serves for the whole run, so that a graph which is captured again keeps its
  // kernels.
  const bool borrowed = shape.offer().plan != nullptr;
  if (gpu_.capturing(stream)) {  // nothing tells how often a graph will run
    if (!borrowed) shape.captured_on_cufft_ = true;
    want(shape);
  } else if (--shape.calls_to_go_ == 0) {
    want(shape);
    if (!borrowed) plan_beside(shape);
  }
} catch (const std::exception&) {
  return;  // a call that CUDA will refuse is no time to plan
}

void Shapes::plan_beside(Shape& shape) {
  if (++planners_ > kMaxPlanners || visits_.seconds() > kFreeSeconds + kHeldShare * seconds_since(born_)) {
    --planners_;
    shape.calls_to_go_ = calls_that_earn_a_plan(shape.workload_);
    return;
  }
  gpu_.run_beside([this, &shape] {
    Visits::Ticket ticket(visits_, shape.context_, /*beside=*/true);
    ask(shape, &ticket);
    shape.hopeful_ = false;
    --planners_;
  });
}

}  // namespace fftune
