// Cosines and sines round one real transform each way: order, r2c, turn, c2r, order back.
#include <cmath>
#include <numbers>

#include "runtime/fallback/unfused.hpp"
#include "runtime/fallback/wall_steps.hpp"
#include "runtime/support/failure.hpp"

namespace fftune {
namespace {

constexpr int64_t kLongestSequence = INT32_MAX;

int64_t sequence_length(Basis basis, int64_t n) {
  return basis == Basis::dct1    ? 2 * (n - 1)
         : basis == Basis::dst1  ? 2 * (n + 1)
         : wall_type(basis) == 4 ? 2 * n
                                 : n;
}

// Type III is cheapest as the way back of type II.
bool runs_back(const Workload& workload) {
  const auto has = [&](int type) { return std::ranges::count(workload.basis, type, wall_type) > 0; };
  return workload.kind == Kind::r2r && has(3) && !has(2);
}

// Of whole arrays.
Form form_of(const Walls& walls, bool real_modes) {
  for (const WallAxis& axis : {walls.z, walls.y, walls.x}) {
    if ((axis.type != 0 && axis.type != 2) || std::max(axis.point_stride, axis.mode_stride) > UINT32_MAX)
      return Form::any;
  }
  if (walls.x.point_stride != 1) return Form::any;
  return real_modes && walls.x.mode_stride == 1 ? Form::box : Form::usual;
}

std::vector<long double> quarter_wave(int64_t length) {
  std::vector<long double> parts;
  for (int64_t j = 0; j <= length / 2; ++j) {
    const long double angle = std::numbers::pi_v<long double> * j / (2 * length);
    parts.insert(parts.end(), {std::cos(angle), -std::sin(angle)});
  }
  return parts;
}

// The caller's arrays meet only our own steps, a scalar at a time. So the contract costs nothing but the
// lock.
class Walled final : public Executor {
 public:
  Walled(const Workload& workload, double scale, std::shared_ptr<const Parts> parts)
      : scale_(scale), parts_(std::move(parts)) {
    const bool filters = workload.middle() == Middle::product, flipped = runs_back(workload);
    const bool back = workload.inverse() || flipped;
    stored_ = filters ? kFactors : back ? kInput : kOutput;
    const Operand signal = workload.operands()[back ? kOutput : kInput], modes = workload.operands()[stored_];
    Workload transform = sequence_transform(workload);
    if (std::ranges::max(transform.grid()) > kLongestSequence)
      refuse("beside a cosine or a sine, an axis must be shorter than 2^31, or 2^30 - 1 for types I and IV");

    const auto axis = [&](int a) -> WallAxis {
      const Basis basis = flipped ? inverse_of(workload.basis[a]) : workload.basis[a];
      const int64_t length = transform.grid()[a], kept = modes.extents[a + 1];
      if (wall_type(basis) > 1) twiddles_[a] = parts_->store_table(quarter_wave(length));
      return {.type = wall_type(basis),
              .sine = is_sine(basis),
              .halved = a == workload.halved_axis(),
              .n = uint32_t(workload.grid()[a]),
              .length = uint32_t(length),
              .points = uint32_t(signal.extents[a + 1]),
              .modes = uint32_t(kept),
              .low = uint32_t(is_wall(basis) ? kept : std::min(kept, workload.bands()[a].low)),
              .point_stride = signal.strides[a + 1],
              .mode_stride = modes.strides[a + 1] * modes.width,
              .twiddles = twiddles_[a].get()};
    };
    walls_ = {.z = axis(0),
              .y = axis(1),
              .x = axis(2),
              .items = workload.batch,
              .point_stride = signal.strides[0],
              .mode_stride = modes.strides[0] * modes.width,
              .complex_modes = modes.width == 2,
              .analyses = !back,
              .synthesises = back || filters};
    walls_.form = workload.windowed() ? Form::any : form_of(walls_, workload.real_modes());
    parts_->prepare(walls_);

    const auto room_for = [&](const Rows& rows) {
      return round_up(static_cast<int64_t>(rows.scalars() * parts_->scalar_size), kWorkspaceAlignment);
    };
    sequence_bytes_ = room_for(transform.input());
    spectrum_bytes_ = room_for(transform.output());
    if (walls_.analyses) r2c_ = parts_->plan(transform);
    transform.kind = Kind::c2r;
    if (walls_.synthesises) c2r_ = parts_->plan(transform);
  }

  size_t workspace_bytes() const override {
    const auto need = [](const auto& plan) { return plan ? plan->workspace_bytes() : 0; };
    return kWorkspaceAlignment + sequence_bytes_ + spectrum_bytes_ + std::max(need(r2c_), need(c2r_));
  }

  void enqueue(const Buffers& buffers, CUstream_st* stream) const override {
    char* const sequence = align_workspace(buffers.workspace);
    char* const spectrum = sequence + sequence_bytes_;
    const std::scoped_lock lock(mutex_);
    if (r2c_) {
      parts_->order_points(walls_, false, buffers.in, sequence, stream);
      r2c_->enqueue({sequence, spectrum, spectrum + spectrum_bytes_}, stream);
    }
    parts_->turn_orbits(walls_, spectrum, buffers[stored_], scale_, stream);
    if (c2r_) {
      c2r_->enqueue({spectrum, sequence, spectrum + spectrum_bytes_}, stream);
      parts_->order_points(walls_, true, sequence, buffers.out, stream);
    }
  }

 private:
  double scale_;
  std::shared_ptr<const Parts> parts_;
  std::array<std::shared_ptr<void>, 3> twiddles_;
  Walls walls_{};
  size_t stored_ = 0;  // the slot of the modes
  size_t sequence_bytes_ = 0, spectrum_bytes_ = 0;
  std::unique_ptr<Executor> r2c_, c2r_;
  mutable std::mutex mutex_;  // over the plans
};

}  // namespace

Workload sequence_transform(const Workload& workload) {
  const auto length = [&](int a) { return sequence_length(workload.basis[a], workload.grid()[a]); };
  return {Kind::r2c, workload.precision, length(0), length(1), length(2), workload.batch};
}

std::unique_ptr<Executor> make_walled(const Workload& workload, double scale,
                                      std::shared_ptr<const Parts> parts) {
  return std::make_unique<Walled>(workload, scale, std::move(parts));
}

}  // namespace fftune
