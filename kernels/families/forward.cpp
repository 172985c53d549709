#include "kernels/families/families.hpp"

namespace fftune {

Forward::Forward(const Workload& workload)
    : nz(static_cast<int>(workload.nz)),
      ny(static_cast<int>(workload.ny)),
      nx(static_cast<int>(workload.nx)),
      window{{workload.data_extents()[0]}, {workload.data_extents()[1]}, {workload.data_extents()[2]}},
      modes{workload.bands()[0], workload.bands()[1], workload.bands()[2]},
      nf(workload.mode_extents()[2]),
      cell_bytes(2 * scalar_bytes(workload.precision)),
      inplace(workload.inplace),
      output_holds_scratch(!workload.code.has(Moment::after) && workload.fields[0] == workload.fields[1]),
      may_share_output(inplace ||
                       (workload.code.has(Moment::before) && !workload.real() && !workload.is_filter())),
      whole_modes(workload.whole_modes()) {
  const auto array = [](Role role, const Strides& strides) {
    return Array{{{role}}, strides[0], strides[1], strides[2], strides[3]};
  };
  signal = array(Role::input, workload.input_strides());
  spectrum = array(Role::output, workload.output_strides());
  if (runs_transposed(workload)) std::swap(signal, spectrum);
  items_lie_apart = signal.item > signal.x && spectrum.item > spectrum.x;
  if (workload.middle() != Middle::none)
    spectrum = array(kNoBuffer.role, {0, nf * workload.mode_extents()[1], nf, 1});
  spectrum.port.real = workload.real_modes();
  signal.port.real = workload.real();
  signal.port.window = window;
}

bool Forward::can_hold_scratch(const Array& array) const {
  const Argument& buffer = array.port.buffer;
  if (buffer.role == Role::workspace) return true;
  return buffer != kNoBuffer && (buffer.role == Role::input ? inplace : output_holds_scratch) &&
         modes.z.covers(nz) && modes.y.covers(ny);
}

Pass Forward::rows(const Array& sink) const {
  const Between ends{signal, sink};
  return ends.pass(joined({ends.items(), ends.loop('z', window.z.low), ends.loop('y', window.y.low)}),
                   {ends.axis('x', nx)});
}

}  // namespace fftune
