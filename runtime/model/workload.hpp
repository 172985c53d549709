#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fftune/fftune.h"

namespace fftune {

enum class Kind : int { r2c = FFTUNE_R2C, c2r = FFTUNE_C2R, c2c = FFTUNE_C2C, ic2c = FFTUNE_IC2C };
enum class Precision : int { f32 = FFTUNE_F32, f64 = FFTUNE_F64 };

std::string to_string(Kind kind);
std::string to_string(Precision precision);
constexpr int scalar_bytes(Precision precision) { return precision == Precision::f32 ? 4 : 8; }

// A buffer as rows of scalars. Only `used` of each row's `pitch` scalars hold data.
struct Rows {
  int64_t count = 0;
  int64_t used = 0;
  int64_t pitch = 0;
};

struct Workload {
  Kind kind = Kind::r2c;
  Precision precision = Precision::f32;
  int64_t nz = 1, ny = 1, nx = 1;
  int64_t batch = 1;
  bool inplace = false;

  bool real() const { return kind == Kind::r2c || kind == Kind::c2r; }
  bool inverse() const { return kind == Kind::c2r || kind == Kind::ic2c; }
  int64_t points() const { return nz * ny * nx; }
  // Complex values in a row of the spectrum.
  int64_t nf() const { return real() ? nx / 2 + 1 : nx; }
  // The extents without leading axes of length 1.
  std::vector<int64_t> shape() const;

  Rows signal() const;
  Rows spectrum() const { return {batch * nz * ny, 2 * nf(), 2 * nf()}; }
  Rows input() const { return inverse() ? spectrum() : signal(); }
  Rows output() const { return inverse() ? signal() : spectrum(); }
  size_t bytes(const Rows& rows) const { return rows.count * rows.pitch * scalar_bytes(precision); }

  auto operator<=>(const Workload&) const = default;
};

// Stands for a stored workload that this build does not know, and equals none that it does.
constexpr Workload kUnknownWorkload{.nx = 0};

// Points times batch. Far beyond any GPU's memory, and far below where byte counts overflow.
constexpr int64_t kMaxElements = int64_t{1} << 40;

// Returns the workload, or throws if a size is below 1 or the total exceeds kMaxElements.
Workload checked(const Workload& workload);

// KIND-PRECISION-SHAPE[-bBATCH][-inplace], in lower case.
Workload parse_workload(std::string_view name);
// None for a name that this build does not know, such as a newer fftune may have stored.
std::optional<Workload> known_workload(std::string_view name);
std::string to_string(const Workload& workload);

Workload from_c(const fftune_workload& workload);
fftune_workload to_c(const Workload& workload);

}  // namespace fftune
