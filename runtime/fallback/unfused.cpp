#include "runtime/fallback/unfused.hpp"

#include <utility>

namespace fftune {

Unfused::Unfused(const Workload& workload, double scale, Terms terms, std::shared_ptr<const Parts> parts)
    : workload_(workload), scale_(scale), contract_(terms == Terms::contract), parts_(std::move(parts)) {
  // cuFFT's c2r overwrites its input, and can write past the ends of its output's rows.
  const bool shields = contract_ && workload.kind == Kind::c2r && !workload.inplace;
  const bool stages_signal = workload.padded() || (moves_modes_ && workload.strided());
  const bool stages_spectrum = workload.middle() == Middle::none ? moves_modes_ : stages_signal;
  stages_in_ = shields || (workload.inverse() ? stages_spectrum : stages_signal);
  stages_out_ = (shields && operands_[kOutput].rows.strided()) ||
                (workload.inverse() ? stages_signal : stages_spectrum);

  const auto plan = [&](const Workload& transform) {
    std::unique_ptr<Executor> made = parts_->plan(transform);
    plan_bytes_ = std::max(plan_bytes_, made->workspace_bytes());
    return made;
  };
  if (workload.strided() && !stages_in_) strided_ = plan(workload);
  for (const Workload& leg : legs_) {
    if (contract_ || !strided_) plans_.push_back(plan(leg));
  }
  // Alignment is known only at the call, so under the contract there is always room to stage.
  if (contract_ || stages_in_ || stages_out_ || (legs_.size() > 1 && workload.real())) {
    const auto bytes = static_cast<int64_t>(workload.spectrum().scalars() * parts_->scalar_size);
    staging_bytes_ = round_up(bytes, kWorkspaceAlignment);
  }
  // Only c2r spoils them.
  if (!contract_ && (workload.inverse() ? workload.truncated() && !workload.real() : workload.padded()))
    zeros_ = parts_->allocate_zeros(legs_[0].input().scalars() * parts_->scalar_size);
}

bool Unfused::misaligned(const void* pointer) const {
  return contract_ && reinterpret_cast<uintptr_t>(pointer) % parts_->alignment != 0;
}

// Where its values lie in a whole, dense grid. For a transform in place, a real row is as long as its
// spectrum.
Rows Unfused::staged(const Operand& operand, bool in_place) const {
  Rows rows{operand.rows.count, operand.rows.used,
            operand.width == 1 && !in_place ? workload_.nx : 2 * workload_.nf()};
  if (!workload_.padded()) return rows;
  rows.width = rows.step = 1;
  rows.nz = operand.extents[1];
  rows.ny = operand.extents[2];
  rows.plane_pitch = workload_.ny * rows.pitch;
  rows.item_pitch = workload_.nz * rows.plane_pitch;
  return rows;
}

void Unfused::enqueue(const Buffers& buffers, CUstream_st* stream) const {
  const Operand& input = operands_[kInput];
  const Operand& output = operands_[kOutput];
  bool stages_in = stages_in_ || misaligned(buffers.in);
  bool stages_out = stages_out_ || misaligned(buffers.out);
  if (strided_) stages_in = stages_out = stages_in || stages_out;  // the other plan is dense on both sides
  char* staging = align_workspace(buffers.workspace);
  void* source = zeros_ ? zeros_.get() : stages_in ? staging : buffers[kInput];
  void* sink = stages_out ? staging : buffers.out;
  // Where the first leg ends. A real output is too small for a spectrum.
  void* turn = legs_.size() > 1 && workload_.real() ? staging : sink;
  double scale = scale_;  // goes to the first step that touches every value anyway
  std::unique_lock lock(mutex_, std::defer_lock);
  if (contract_) lock.lock();

  if (contract_ && workload_.padded() && !workload_.inverse()) parts_->clear(source, staging_bytes_, stream);
  if (moves_modes_ && workload_.inverse()) {
    parts_->move_modes(workload_, zeros_ ? Move::scatter : Move::fill, buffers.in, source,
                       std::exchange(scale, 1), stream);
    if (contract_ && workload_.real()) parts_->make_hermitian(legs_[0], source, source, 1, stream);
  } else if (contract_ && workload_.kind == Kind::c2r) {
    parts_->make_hermitian(workload_, buffers.in, source, stages_in ? std::exchange(scale, 1) : 1, stream);
  } else if (stages_in) {
    parts_->copy_rows(buffers.in, input.rows, source, staged(input, source == turn), 1, stream);
  }

  (strided_ && !stages_in ? strided_ : plans_[0])->enqueue({source, turn, staging + staging_bytes_}, stream);

  if (workload_.middle() == Middle::product) {
    parts_->multiply_spectrum(workload_, turn, buffers[kFactors], std::exchange(scale, 1), stream);
    // Real factors too can differ between k and -k.
    if (contract_ && workload_.real()) parts_->make_hermitian(legs_[1], turn, turn, 1, stream);
    plans_[1]->enqueue({turn, sink, staging + staging_bytes_}, stream);
  }

  if (moves_modes_ && !workload_.inverse()) {
    parts_->move_modes(workload_, Move::gather, sink, buffers.out, scale, stream);
  } else if (stages_out || scale != 1) {
    const bool in_place = sink == (legs_.size() > 1 ? turn : source);
    parts_->copy_rows(sink, stages_out ? staged(output, in_place) : output.rows, buffers.out, output.rows,
                      scale, stream);
  }
}

}  // namespace fftune
