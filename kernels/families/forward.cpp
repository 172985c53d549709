#include "kernels/families/families.hpp"

namespace fftune {

Forward::Forward(const Workload& workload)
    : nz(static_cast<int>(workload.nz)),
      ny(static_cast<int>(workload.ny)),
      nx(static_cast<int>(workload.nx)),
      mz(static_cast<int>(workload.data_extents()[0])),
      my(static_cast<int>(workload.data_extents()[1])),
      mx(static_cast<int>(workload.data_extents()[2])),
      nf(workload.nf()),
      workspace{{{Role::workspace}}, nf * ny * mz, nf * ny, nf, 1},
      workspace_bytes(workspace.item * 2 * scalar_bytes(workload.precision)),
      spectrum_is_writable(!workload.is_filter() && (workload.kind != Kind::c2r || workload.inplace)) {
  const auto array = [](Role role, const Strides& strides) {
    return Array{{{role}}, strides[0], strides[1], strides[2], strides[3]};
  };
  signal = array(Role::input, workload.input_strides());
  spectrum = array(Role::output, workload.output_strides());
  if (workload.kind == Kind::c2r) std::swap(signal, spectrum);
  items_lie_apart = signal.item > signal.x && spectrum.item > spectrum.x;
  if (workload.is_filter()) spectrum = array(Role::factors, {0, nf * ny, nf, 1});
  signal.port.real = workload.real();
}

Pass Forward::rows(const Array& sink) const {
  return {.source = signal.port,
          .sink = sink.port,
          .loops = joined({{1, signal.item, sink.item}, {mz, signal.z, sink.z}, {my, signal.y, sink.y}}),
          .axes = {{'x', nx, signal.x, sink.x, filled(mx, nx)}}};
}

}  // namespace fftune
