// A workload as separate steps: gather, transform, the middle and its inverse, scatter.
#pragma once

#include <mutex>
#include <span>

#include "runtime/model/executor.hpp"

namespace fftune {

// Between the modes that a caller stores and a whole, dense spectrum.
enum class Move : int {
  gather,
  scatter,  // and leave the other modes alone
  fill      // scatter, and set the other modes to zero
};

// The caller's spectrum, or a filter's factors.
inline Operand stored_modes(const Workload& workload) {
  return workload.operands()[workload.middle() == Middle::product ? kFactors
                             : workload.inverse()                 ? kInput
                                                                  : kOutput];
}

// What a move multiplies the columns with 0 < kx < nx / 2 by.
inline double mirrored_weight(const Workload& workload) {
  return !workload.adjoint ? 1 : workload.inverse() ? 0.5 : 2;
}

struct Walls;

// What the steps are made of: cuFFT and small kernels, or a library and loops on the host.
class Parts {
 public:
  Parts(size_t scalar_size, size_t alignment) : scalar_size(scalar_size), alignment(alignment) {}
  virtual ~Parts() = default;

  // Of a transform of the whole grid, on the terms of CufftPlan.
  virtual std::unique_ptr<Executor> plan(const Workload& leg) const = 0;
  // A program of the generator's, which was compiled for this device.
  virtual std::unique_ptr<Executor> load(const Program& program, const Workload& workload) const = 0;
  virtual std::shared_ptr<char> allocate_zeros(size_t bytes) const = 0;
  virtual void clear(void* data, size_t bytes, CUstream_st* stream) const = 0;
  // Scales the values of a buffer and gives them another layout, or the same one in place. The ends of rows
  // may be written where neither is strided; gaps are not.
  virtual void copy_rows(const void* from, const Rows& from_rows, void* to, const Rows& to_rows, double scale,
                         CUstream_st* stream) const = 0;
  // Makes any input of a c2r fit for its plan: where it lies, with a scale of 1, or in a dense copy. A copy
  // is aligned to 16 bytes, and has room up to the next 16.
  virtual void make_hermitian(const Workload& c2r, const void* from, void* to, double scale,
                              CUstream_st* stream) const = 0;
  // Scales them too, and weighs the columns of an adjoint. The whole spectrum is as make_hermitian()'s copy.
  virtual void move_modes(const Workload& workload, Move move, const void* from, void* to, double scale,
                          CUstream_st* stream) const = 0;
  // Each item of a dense and aligned spectrum, by the scale and the factors. Modes without one become zero.
  virtual void multiply_spectrum(const Workload& workload, void* spectrum, const void* factors, double scale,
                                 CUstream_st* stream) const = 0;
  // The steps of wall_steps.hpp, and a table for them, rounded to its scalars.
  virtual void prepare(const Walls& /*walls*/) const {}
  virtual void order_points(const Walls& walls, bool back, const void* from, void* to,
                            CUstream_st* stream) const = 0;
  virtual void turn_orbits(const Walls& walls, void* spectrum, void* stored, double scale,
                           CUstream_st* stream) const = 0;
  virtual std::shared_ptr<void> store_table(std::span<const long double> values) const = 0;

  const size_t scalar_size;
  const size_t alignment;  // that plans need
};

enum class Terms : int {
  // fftune's: the input is kept, any spectrum is valid, a scalar's alignment is enough, threads may share it.
  contract,
  // Those of CufftPlan, as an expert would use it: factors are Hermitian, and zeros are set only once.
  bare
};

// The fallback, the reference and the baseline. `pointwise` has a step for each of the workload's hooks.
std::unique_ptr<Executor> make_unfused(const Workload& workload, double scale, Terms terms,
                                       const std::shared_ptr<const Parts>& parts,
                                       const Program& pointwise = {});

// What that runs between hooks, where some axis is a cosine or a sine. It also takes an r2c or a c2r with a
// basis, as the legs of a filter.
std::unique_ptr<Executor> make_walled(const Workload& workload, double scale,
                                      std::shared_ptr<const Parts> parts);
// The plain r2c that this needs of its parts. Without walls, it has the workload's grid.
Workload sequence_transform(const Workload& workload);

// What runs between hooks where all axes are periodic.
class Unfused final : public Executor {
 public:
  Unfused(const Workload& workload, double scale, Terms terms, std::shared_ptr<const Parts> parts);

  size_t workspace_bytes() const override { return staging_bytes_ + plan_bytes_; }
  void enqueue(const Buffers& buffers, CUstream_st* stream) const override;

 private:
  bool misaligned(const void* pointer) const;
  Rows staged(const Operand& operand, bool in_place) const;

  Workload workload_;
  std::vector<Operand> operands_ = workload_.operands();
  std::vector<Workload> legs_ = workload_.legs();
  double scale_;
  bool contract_;
  // Whether the caller's spectrum is another than cuFFT's.
  bool moves_modes_ = workload_.middle() == Middle::none && (workload_.truncated() || workload_.adjoint);
  bool stages_in_, stages_out_;  // even for aligned pointers
  std::shared_ptr<const Parts> parts_;
  std::unique_ptr<Executor> strided_;             // serves while nothing is staged
  std::vector<std::unique_ptr<Executor>> plans_;  // by leg
  std::shared_ptr<char> zeros_;
  size_t staging_bytes_ = 0, plan_bytes_ = kWorkspaceAlignment;
  mutable std::mutex mutex_;  // over the plans
};

}  // namespace fftune
