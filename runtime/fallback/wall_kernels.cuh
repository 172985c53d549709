// The steps of wall_steps.hpp as kernels.
#pragma once

#include "runtime/fallback/wall_steps.hpp"
#include "runtime/launch/helper_kernels.cuh"

namespace fftune {

// One for each item and each place within the extents. They divide in 32 bits where they can.
class Threads {
 public:
  Threads(int64_t items, const ThreadExtents& extents)
      : count_(items * extents[0] * extents[1] * extents[2]), narrow_(extents), wide_(extents) {}

  int64_t blocks() const { return ceil_div(count_, kHelperThreads); }

  // Calls step(item, z, y, x).
  template <class Step>
  __device__ void run(const Step& step) const {
    const int64_t i = first_item();
    const Place place = count_ <= UINT32_MAX ? narrow_.place(i) : wide_.place(i);
    if (i < count_) step(place.item, place.z, place.y, place.x);
  }

 private:
  struct Place {
    int64_t item;
    uint32_t z, y, x;
  };

  template <class Index>
  struct Divisors {
    Divisor<Index> z, y, x;

    explicit Divisors(const ThreadExtents& extents) : z(extents[0]), y(extents[1]), x(extents[2]) {}

    __device__ Place place(Index i) const {
      const Index row = x.quotient(i), plane = y.quotient(row), item = z.quotient(plane);
      return {int64_t(item), uint32_t(plane - item * z.value), uint32_t(row - plane * y.value),
              uint32_t(i - row * x.value)};
    }
  };

  int64_t count_;
  Divisors<uint32_t> narrow_;
  Divisors<uint64_t> wide_;
};

template <class Real, bool kBack, Form kForm>
__global__ void order_rows(const Walls walls, const Threads threads, const Real* from, Real* to) {
  threads.run([&](auto... place) { order_row<Real, kBack, kForm>(walls, from, to, place...); });
}

template <class Real, Form kForm, int kRank>
__global__ void turn_all_orbits(const Walls walls, const Threads threads, Phasor<Real>* spectrum,
                                Real* stored, Real scale) {
  threads.run(
      [&](auto... place) { turn_orbit<Real, kForm, kRank>(walls, spectrum, stored, scale, place...); });
}

template <class Real>
auto order_kernel(Form form, bool back) {
  return for_order(form, back, [](auto... known) { return &order_rows<Real, decltype(known)::value...>; });
}

template <class Real>
auto turn_kernel(Form form, int rank) {
  return for_turn(form, rank,
                  [](auto... known) { return &turn_all_orbits<Real, decltype(known)::value...>; });
}

}  // namespace fftune
