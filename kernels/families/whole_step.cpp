#include "kernels/families/whole_step.hpp"

#include "kernels/families/families.hpp"

namespace fftune {
namespace {

template <class Visitor>
void for_each_port(std::vector<Pass>& passes, const Visitor& visit) {
  for (Pass& pass : passes) {
    visit(pass.source);
    visit(pass.sink);
    if (pass.turn) visit(pass.turn->result);
  }
}

// The last pass turns round at the factors, and the others follow again, transposed.
void add_way_back(std::vector<Pass>& passes, const Workload& workload) {
  const auto in_output = [](Port port) {
    if (port.buffer.role == Role::input) port.buffer = {Role::output};
    return port;
  };
  Pass& last = passes.back();
  last.turn = {
      .factors = {.buffer = {Role::factors}, .real = workload.real_factors, .window = last.sink.window},
      .result = in_output(last.source),
      .result_stride = last.loops[0].source_stride};
  for (size_t p = passes.size() - 1; p-- > 0;) {
    Pass back = passes[p];
    back.transposed = !back.transposed;
    back.source = in_output(back.source);
    back.sink = in_output(back.sink);
    passes.push_back(back);
  }
}

// The pass that turns holds all fields of a mode together. To the others they are more of the batch.
void add_fields(Decomposition& decomposition, const Workload& workload) {
  const int64_t most = workload.most_fields();
  const auto room_at = [&](const Port& port) {
    return port.buffer.role == Role::workspace ? most : workload.fields_at(port.buffer.role == Role::output);
  };
  bool back = false;
  for (Pass& pass : decomposition.passes) {
    Loop lines = pass.loops[0];
    const Loop items{1, lines.count * lines.source_stride * room_at(pass.source),
                     lines.count * lines.sink_stride * room_at(pass.sink)};
    if (pass.turn) {
      pass.turn->fields = {workload.fields[0], workload.fields[1], lines.count * lines.source_stride};
      pass.turn->result_stride = pass.turn->fields.stride * room_at(pass.turn->result);
      back = true;
    } else {
      lines.count *= workload.fields_at(back);
      lines.strands.insert(lines.strands.begin(), {kFieldAxis, workload.fields_at(back)});
    }
    const std::vector<Loop> outer = joined({items, lines});
    pass.loops.erase(pass.loops.begin());
    pass.loops.insert(pass.loops.begin(), outer.begin(), outer.end());
  }
  decomposition.workspace_per_item *= most;
  for_each_port(decomposition.passes, [&](Port& port) { port.buffer.value *= most; });
}

void add_hooks(std::vector<Pass>& passes, const Workload& workload) {
  for (const Moment moment : kMoments) {
    if (!workload.code.has(moment)) continue;
    const Role replaced =
        std::array{Role::input, Role::factors, Role::output}.at(static_cast<size_t>(moment));
    const auto site = std::make_shared<const HookSite>(workload, moment);
    const auto attach = [&](Port& port) {
      if (port.buffer.role != replaced) return;
      port.buffer = kNoBuffer;
      port.real = site->is_real();
      port.hook = site;
    };
    for_each_port(passes, attach);
    if (Pass& middle = passes[passes.size() / 2]; middle.turn) attach(middle.turn->factors);
  }
}

}  // namespace

Workload forward_half(Workload filter) {
  filter.kind = filter.real() ? Kind::r2c : Kind::c2c;
  filter.inplace = filter.real_factors = false;
  filter.fields = {};
  filter.code = {};
  return filter;
}

void add_lone_middle(Decomposition& decomposition, const Workload& filter) {
  const Forward stored(forward_half(filter));
  const Argument home{Role::workspace, round_up(decomposition.workspace_per_item, kRegionAlignment)};
  for_each_port(decomposition.passes, [&](Port& port) {
    if (port.buffer.role == Role::output) port.buffer = home;
  });
  Between ends{stored.spectrum, Forward(filter).spectrum};
  ends.from.port.buffer = home;
  std::vector<Loop> loops{ends.items()};
  for (const char axis : kAxisNames) loops.push_back(stored.kept_modes(ends, axis));
  decomposition.passes.push_back(ends.pass(joined(loops), {}));
  decomposition.workspace_per_item =
      home.value + ends.from.item * stored.cell_bytes / (filter.real_modes() ? 2 : 1);
  decomposition.can_be_chunked = decomposition.can_be_chunked && home.value == 0;
  decomposition.variant.append(decomposition.variant.empty() ? "" : ",").append(kLoneMiddle);
}

void complete(Decomposition& decomposition, const Workload& workload) {
  if (workload.middle() != Middle::none) add_way_back(decomposition.passes, workload);
  if (workload.most_fields() > 1) add_fields(decomposition, workload);
  add_hooks(decomposition.passes, workload);
  decomposition.passes.back().scaled = true;
}

}  // namespace fftune
