// What a workload with random_hooks() must give: plain loops over every point, round FFTW.
#pragma once

#include "probe/checks/view.hpp"
#include "support/fftw_oracle.hpp"
#include "support/random_hooks.hpp"

namespace fftune {

// The scalars of each operand's buffer, gaps included, by slot.
using Contents = std::map<size_t, std::vector<double>>;

// Runs one hook on dense arrays of values, each of which has a count of fields for every item.
inline std::vector<double> hook_on_host(const Workload& workload, Moment moment, Contents& contents,
                                        const std::vector<double>& values) {
  const std::vector<plain::Hook> hooks = plain::hooks_for(workload, moment);
  const plain::Hook& hook = *std::ranges::find(hooks, workload.code->at(moment), &plain::Hook::code);
  const bool spectral = workload.is_spectral(moment), middle = moment == Moment::middle;
  const int64_t width = (spectral ? workload.real_modes() : workload.real()) ? 1 : 2;
  const auto [batch, fields, nz, ny, nx] = workload.extents_at(moment);
  const int64_t points = nz * ny * nx;
  const int64_t in = middle ? workload.fields_at(false) : moment == Moment::after ? 1 : 0;
  const int64_t out = middle ? workload.fields_at(true) : 1 - in;
  const auto seen = [&](int axis, int64_t i, int64_t count) {
    const bool full = spectral && workload.basis[axis] == Basis::fft && axis != workload.halved_axis();
    return static_cast<double>(full && 2 * i >= count ? i - count : i);
  };
  std::vector<Operand> named = workload.operands();
  std::erase_if(named, [&](const Operand& operand) {
    return operand.slot < kFirstDeclared || hook.operands.find(operand.name) == std::string::npos;
  });

  std::vector<double> results(batch * fields * out * points * width);
  plain::HookedPoint at;
  for (int64_t i = 0; i < batch * fields * points; ++i) {
    const int64_t line = i / points, item = line / fields, field = line % fields;
    const int64_t z = i / nx / ny % nz, y = i / nx % ny, x = i % nx;
    const auto stored = [&](const Operand& operand, int64_t component) {
      const Strides& by = operand.strides;
      return &contents[operand.slot].at(operand.width * (item * by[0] + z * by[1] + y * by[2] + x * by[3] +
                                                         (field + component) * operand.field_stride));
    };
    const auto number = [](const double* parts, int64_t count) {
      return plain::Number(parts[0], count == 2 ? parts[1] : 0);
    };
    const auto set = [](double* parts, int64_t count, plain::Number to) {
      parts[0] = to.real();
      if (count == 2) parts[1] = to.imag();
    };
    std::tie(at.item, at.field) = std::pair<double, double>(item, field);
    std::tie(at.z, at.y, at.x) = std::tuple(seen(0, z, nz), seen(1, y, ny), seen(2, x, nx));
    for (const Operand& operand : named) {
      std::vector<plain::Number>& components = at.operands[std::string(operand.name)];
      components.resize(middle ? operand.fields : 1);
      for (int64_t c = 0; c < std::ssize(components); ++c)
        components[c] = number(stored(operand, c), operand.width);
    }
    for (int64_t f = 0; f < in; ++f)
      at.values[f] = number(&values.at(((line * in + f) * points + i % points) * width), width);
    hook.run(at);
    for (int64_t f = 0; f < out; ++f)
      set(&results[((line * out + f) * points + i % points) * width], width, at.values[f]);
    for (const Operand& operand : named) {
      if (moment == Moment::after && operand.access != Access::read)
        set(stored(operand, 0), operand.width, at.operands[std::string(operand.name)][0]);
    }
  }
  return results;
}

inline Contents run_with_fftw(const Workload& workload, Contents contents, double scale) {
  Workload leg = workload;
  leg.code = {};
  leg.fields = {};
  std::vector<double> data = workload.code.has(Moment::before)
                                 ? hook_on_host(workload, Moment::before, contents, {})
                                 : contents[kInput];
  if (workload.code.has(Moment::middle)) {
    leg.inplace = false;
    leg.kind = workload.real() ? Kind::r2c : Kind::c2c;
    leg.batch = workload.batch * workload.fields_at(false);
    data = hook_on_host(workload, Moment::middle, contents, transform_with_fftw(leg, data));
    leg.kind = workload.real() ? Kind::c2r : Kind::ic2c;
    leg.batch = workload.batch * workload.fields_at(true);
  }
  data = transform_with_fftw(leg, data, contents[kFactors]);
  for (double& value : data) value *= scale;
  if (workload.code.has(Moment::after)) {
    hook_on_host(workload, Moment::after, contents, data);
  } else {
    contents[kOutput] = data;
  }
  return contents;
}

}  // namespace fftune
