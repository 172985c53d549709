#include "harness/audits/contract.hpp"

#include <fmt/format.h>

#include <barrier>
#include <deque>
#include <random>

#include "probe/checks/stimuli.hpp"
#include "probe/checks/validation.hpp"
#include "probe/gpu_kernels.hpp"
#include "probe/timing/graph.hpp"
#include "runtime/support/parallel.hpp"

namespace fftune {
namespace {

constexpr int kOffsetBytes = 16;
constexpr int kThreads = 3;
constexpr int kCallsPerThread = 8;

struct Breach : std::runtime_error {
  using runtime_error::runtime_error;
};

class Checks {
 public:
  Checks(Device& gpu, const Workload& workload, const Executor& plan, ContractReport& report)
      : gpu_(gpu),
        workload_(workload),
        plan_(plan),
        report_(report),
        rig_(gpu, workload, plan.workspace_bytes()) {
    rig_.choose_noise(b_, usual_scale(workload));
  }

  void first_call_in_a_graph() {
    const Buffers buffers = rig_.prepare(b_);
    const Graph graph(stream_.get(), [&] { plan_.enqueue(buffers, stream_.get()); });
    for (const uint64_t seed : {b_, a_}) {
      rig_.prepare(seed);
      graph.launch(stream_.get());
      finish(stream_);
      bits_of_a_ = rig_.output_checksum();
      require_right("replayed from a graph");
    }
  }

  void offsets() {
    const int step = scalar_bytes(workload_.precision);
    for (int in = 0; in < kOffsetBytes; in += step) {
      for (int out = 0; out < (workload_.inplace ? 1 : kOffsetBytes); out += step) {
        gpu_.run(plan_, rig_.prepare(a_, {{in, out, out}, in + out}));
        require_right(fmt::format("with the input at offset {} and the output at {}", in, out));
        ++report_.offset_pairs;
      }
    }
    for (const Operand& operand : operands_) {
      const size_t o = operand.slot;
      if (o <= kOutput || operand.on_host) continue;
      for (Placement placement;
           (placement.operands[o] += std::max(step, scalar_bytes(operand.precision))) < kOffsetBytes;) {
        gpu_.run(plan_, rig_.prepare(a_, placement));
        require_right(fmt::format("with {} at offset {}", operand.name, placement.operands[o]));
      }
    }
  }

  void same_bits() {
    for (const uint64_t seed : {a_, b_, a_}) {
      gpu_.run(plan_, rig_.prepare(seed));
      if (seed == a_) require_bits_of_a(rig_, "on the same input again");
    }
  }

  void threads() {
    std::deque<Rig> rigs;
    std::vector<Buffers> buffers;
    std::vector<Stream> streams;
    for (int t = 0; t < kThreads; ++t) {
      rigs.emplace_back(gpu_, workload_, plan_.workspace_bytes()).use_noise_of(rig_);
      buffers.push_back(rigs.back().prepare(t == 0 ? b_ : a_));
      streams.push_back(make_stream());
    }
    const bool updates = std::ranges::count(operands_, Access::update, &Operand::access) > 0;
    std::barrier together(kThreads);
    const int ordinal = current_device().ordinal;
    const auto call_repeatedly = [&](int64_t t) {
      together.arrive_and_wait();
      check(cudaSetDevice(ordinal), "use the GPU from a thread");
      for (int call = 0; call < (updates ? 1 : kCallsPerThread); ++call)
        plan_.enqueue(buffers[t], streams[t].get());
      finish(streams[t]);
    };
    parallel_for(kThreads, call_repeatedly, kThreads);
    for (int t = 1; t < kThreads; ++t) require_bits_of_a(rigs[t], "on several threads and streams");
  }

  void slow_producer() {
    for (const Operand& operand : operands_) {
      if (operand.access == Access::write || operand.on_host) continue;
      const auto produced = gpu_.allocate(operand.bytes + kWorkspaceAlignment);
      const Buffers buffers = rig_.prepare(a_);
      void* late = buffers[operand.array];
      enqueue_copy(produced.get(), late, operand.bytes, stream_.get());
      finish(stream_);
      gpu_.fill_noise({late, operand.precision, operand.rows}, {b_});
      enqueue_late_copy(late, produced.get(), operand.bytes, stream_.get());
      plan_.enqueue(buffers, stream_.get());
      finish(stream_);
      require_bits_of_a(rig_, fmt::format("behind a slow producer of {}", operand.name));
    }
  }

 private:
  static void finish(const Stream& stream) { check(cudaStreamSynchronize(stream.get()), "run the plan"); }

  void require_right(const std::string& when) {
    const Verdict verdict = rig_.judge(usual_scale(workload_));
    if (!verdict.flaw.empty()) throw Breach(when + ", " + verdict.flaw);
    report_.error = std::max(report_.error, verdict.error.value_or(0));
  }

  void require_bits_of_a(Rig& rig, const std::string& when) const {
    if (rig.output_checksum() != bits_of_a_) throw Breach(when + ", it gave other bits");
  }

  Device& gpu_;
  const Workload& workload_;
  const Executor& plan_;
  ContractReport& report_;
  std::vector<Operand> operands_ = workload_.operands();
  Rig rig_;
  Stream stream_ = make_stream();
  uint64_t a_ = std::random_device{}();
  uint64_t b_ = a_ + 1;
  uint64_t bits_of_a_ = 0;
};

}  // namespace

ContractReport check_contract(Device& gpu, const Workload& workload, const PlanMaker& make_plan) {
  ContractReport report;
  try {
    const std::unique_ptr<Executor> plan = make_plan(workload, usual_scale(workload));
    Checks checks(gpu, workload, *plan, report);
    checks.first_call_in_a_graph();
    checks.offsets();
    checks.same_bits();
    checks.threads();
    checks.slow_producer();
  } catch (const Breach& breach) {
    report.breach = breach.what();
    return report;
  }
  // One item's operands are not told from those that a batch shares, so its plan is another.
  const bool keeps_batch = workload.code && workload.batch <= 2;
  const Workload other =
      keeps_batch ? workload
                  : workload.with_batch(workload.batch == 1 ? 2 : workload.batch - 1).value_or(workload);
  const double scale =
      workload.code ? 1.25 * usual_scale(workload) : 1 / static_cast<double>(workload.points() + 2);
  if (const Verdict verdict = validate(gpu, other, *make_plan(other, scale), scale); !verdict.flaw.empty()) {
    report.breach = fmt::format("with batch {} and a scale, {}", other.batch, verdict.flaw);
  }
  return report;
}

}  // namespace fftune
