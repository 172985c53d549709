#include "probe/timing/timing.hpp"

#include <cmath>
#include <map>

#include "probe/checks/stimuli.hpp"
#include "probe/gpu_kernels.hpp"
#include "probe/timing/graph.hpp"
#include "runtime/support/clock.hpp"

namespace fftune {
namespace {

constexpr int kMinCalls = 20;
constexpr int kMaxCalls = 80;
constexpr double kBytesPerSample =
    320e6;  // short calls are repeated more, so that a graph's start counts for little
constexpr int kMinBriefCalls = 2;
constexpr int kMaxBriefCalls = 10;
constexpr int kCallsPerPause = 2;       // that the host surely enqueues while one lasts
constexpr int kColdCapacities = 4;      // of L2, over all buffer sets
constexpr int64_t kMaxColdSets = 1024;  // tiny grids rely on the flush before each sample instead

// Values that a call overwrites start this small, and may grow by this many decades.
struct Headroom {
  double amplitude, decades;
};

Headroom headroom(Precision precision) {
  return precision == Precision::f32 ? Headroom{1e-33, 70} : Headroom{1e-300, 600};
}

// How many times a transform can be fed its own output. Each call multiplies the norm by at most
// sqrt(2 N), and one value can gather the whole norm.
int finite_calls(const Workload& workload) {
  const double decades = std::log10(2 * static_cast<double>(workload.points())) / 2;
  return static_cast<int>(headroom(workload.precision).decades / decades) - 1;
}

int64_t aligned(size_t bytes) { return round_up(static_cast<int64_t>(bytes), kWorkspaceAlignment); }

// What one call is sure to draw through L2.
int64_t touched_bytes(const Workload& workload) {
  const Workload dense = without_strides(workload);
  return aligned(dense.traffic() - (dense.inplace ? dense.bytes(dense.output()) : 0));
}

using Event = Owned<cudaEvent_t, cudaEventDestroy>;

Event make_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event), "create an event");
  return Event(event);
}

class Timer {
 public:
  Timer(const Workload& workload, std::span<const Subject> subjects, Protocol protocol, cudaStream_t stream,
        const Trace& trace)
      : workload_(workload),
        protocol_(protocol),
        stream_(stream),
        trace_(trace),
        l2_bytes_(current_device().model.l2_bytes),
        operands_(workload.operands()) {
    for (const Operand& operand : operands_) {
      int64_t& end = is_table(operand) ? table_bytes_ : data_bytes_;
      offsets_[operand.slot] = end;
      if (operand.array == operand.slot) end += aligned(operand.bytes);
    }
    int64_t workspace_bytes = 0;
    for (const Subject& subject : subjects) {
      workspace_bytes = std::max(workspace_bytes, aligned(subject.executor->workspace_bytes()));
      if (subject.overwrites) sets_ = ceil_div(kMinCalls, finite_calls(workload));
    }
    if (protocol == Protocol::cold) {
      sets_ = std::clamp(ceil_div(kColdCapacities * l2_bytes_, touched_bytes(workload)), sets_, kMaxColdSets);
    }
    set_bytes_ = data_bytes_ + workspace_bytes;
    memory_ = allocate_on_device(sets_ * set_bytes_);
    const int64_t all_tables = table_bytes_ * (protocol == Protocol::cold ? sets_ : 1);
    tables_ = allocate_on_device(all_tables);
    // With factors this small, neither a filter nor one of its passes gains more than a transform does.
    const double amplitude = 1 / std::sqrt(static_cast<double>(workload.points()));
    if (tables_) fill(tables_, all_tables, {.seed = 1, .amplitude = amplitude});
    if (protocol == Protocol::cold || protocol == Protocol::span || protocol == Protocol::displaced)
      flush_ = allocate_on_device(2 * l2_bytes_);
  }

  bool separates() const { return protocol_ == Protocol::warm || protocol_ == Protocol::cold; }

  // Microseconds per call.
  double sample(const Subject& subject) {
    const int count = calls(subject);
    if (protocol_ != Protocol::span && protocol_ != Protocol::eager && !graphs_.contains(&subject)) {
      graphs_.try_emplace(&subject, stream_, [&] { enqueue_calls(subject, count); });
    }
    prepare(subject);
    if (protocol_ == Protocol::span) return trace_([&] { subject.executor->enqueue(buffers(0), stream_); });
    if (protocol_ != Protocol::eager) return replay_us(graphs_.at(&subject)) / count;
    check(cudaStreamSynchronize(stream_), "finish the preparations");
    const auto start = Clock::now();
    enqueue_calls(subject, count);
    check(cudaStreamSynchronize(stream_), "run the timed calls");
    return seconds_since(start) * 1e6 / count;
  }

  // The separating kernels of this subject's graph, without its calls.
  double sample_overhead(const Subject& subject) {
    const int count = calls(subject);
    const auto [graph, added] = separators_.try_emplace(count, stream_, [&] { enqueue_separators(count); });
    return replay_us(graph->second) / count;
  }

  // With no subject, of the separating kernels alone.
  double sample_briefly(const Subject* subject) {
    const int count = std::clamp(calls_worth_a_sample(), kMinBriefCalls, kMaxBriefCalls);
    if (subject) prepare(*subject);
    const auto enqueue = [&] { subject ? enqueue_calls(*subject, count) : enqueue_separators(count); };
    return elapsed_us(subject ? count / kCallsPerPause : 1, enqueue) / count;
  }

 private:
  // Of a lone item, any operand may have a stride of 0.
  bool is_table(const Operand& operand) const {
    return operand.slot == kFactors || (operand.shared() && workload_.batch > 1);
  }

  // Their types differ, and they must lie within the domain of their code.
  void fill_for_hooks() const {
    for (int64_t set = 0; set < sets_; ++set) {
      for (const Operand& operand : operands_) {
        if (operand.on_host || operand.slot < kFirstDeclared) continue;
        enqueue_noise({buffers(set)[operand.slot], operand.precision, operand.rows},
                      noise_for(workload_, operand, 1, true), stream_);
      }
    }
  }

  void fill(const DeviceMemory& memory, int64_t bytes, const Noise& noise) const {
    const int64_t scalars = bytes / scalar_bytes(workload_.precision);
    enqueue_noise({memory.get(), workload_.precision, {1, scalars, scalars}}, noise, stream_);
  }

  int calls_worth_a_sample() const {
    return static_cast<int>(kBytesPerSample / static_cast<double>(data_bytes_));
  }

  int calls(const Subject& subject) const {
    if (protocol_ == Protocol::cold) return static_cast<int>(round_up(kMinCalls, sets_));
    return subject.overwrites ? kMinCalls : std::clamp(calls_worth_a_sample(), kMinCalls, kMaxCalls);
  }

  Buffers buffers(int64_t set) const {
    char* data = memory_.get() + set * set_bytes_;
    char* tables = tables_.get() + (protocol_ == Protocol::cold ? set * table_bytes_ : 0);
    Buffers buffers{.workspace = data + data_bytes_};
    for (const Operand& operand : operands_)
      buffers.set(operand.slot, operand.on_host
                                    ? sample_scalar(operand)
                                    : (is_table(operand) ? tables : data) + offsets_[operand.array]);
    return buffers;
  }

  void enqueue_separators(int count) const {
    for (int call = 0; call < count; ++call) enqueue_nothing(stream_);
  }

  void enqueue_calls(const Subject& subject, int count) const {
    for (int call = 0; call < count; ++call) {
      const int64_t warm_set = subject.overwrites ? call / finite_calls(workload_) : 0;
      subject.executor->enqueue(buffers(protocol_ == Protocol::cold ? call % sets_ : warm_set), stream_);
      if (separates()) enqueue_nothing(stream_);
    }
  }

  // Gives every buffer finite values, which a lone pass may read too, and the caches their usual state.
  void prepare(const Subject& subject) {
    if (subject.overwrites || spent_) {
      const double amplitude =
          subject.overwrites && !workload_.code ? headroom(workload_.precision).amplitude : 1;
      fill(memory_, sets_ * set_bytes_, {.amplitude = amplitude});
      if (workload_.code) fill_for_hooks();
    }
    spent_ = subject.overwrites;
    const bool displaces = protocol_ == Protocol::displaced;
    if (displaces) enqueue_copy(flush_.get(), flush_.get() + l2_bytes_, l2_bytes_, stream_);
    if (!subject.overwrites) subject.executor->enqueue(buffers(0), stream_);
    if (flush_ && !displaces) check(cudaMemsetAsync(flush_.get(), 1, 2 * l2_bytes_, stream_), "flush L2");
  }

  double replay_us(const Graph& graph) {
    return elapsed_us(1, [&] { graph.launch(stream_); });
  }

  double elapsed_us(int pauses, const std::function<void()>& enqueue) {
    for (int pause = 0; pause < pauses; ++pause) enqueue_pause(stream_);
    check(cudaEventRecord(start_.get(), stream_), "record an event");
    enqueue();
    check(cudaEventRecord(stop_.get(), stream_), "record an event");
    check(cudaEventSynchronize(stop_.get()), "run the timed calls");
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start_.get(), stop_.get()), "read the timer");
    return milliseconds * 1e3;
  }

  Workload workload_;
  Protocol protocol_;
  cudaStream_t stream_;
  const Trace& trace_;
  int64_t l2_bytes_;
  std::vector<Operand> operands_;
  // A set is the operands and a workspace. Those that the items share lie apart, as tables, which the sets
  // share too unless they must be cold.
  std::array<int64_t, kMaxOperands> offsets_{};
  int64_t data_bytes_ = 0, set_bytes_ = 0, table_bytes_ = 0;
  int64_t sets_ = 1;
  bool spent_ = true;  // the buffers do not hold fresh noise
  DeviceMemory memory_, tables_, flush_;
  Event start_ = make_event(), stop_ = make_event();
  std::map<const Subject*, Graph> graphs_;
  std::map<int, Graph> separators_;
};

}  // namespace

std::vector<Samples> time_subjects(const Workload& workload, std::span<const Subject> subjects,
                                   Protocol protocol, int samples, cudaStream_t stream, const Trace& trace) {
  Timer timer(workload, subjects, protocol, stream, trace);
  std::vector<Samples> series(subjects.size());
  for (int turn = -1; turn < samples; ++turn) {  // the first turn warms up
    for (size_t s = 0; s < subjects.size(); ++s) {
      const double calls = timer.sample(subjects[s]);
      const double overhead = timer.separates() ? timer.sample_overhead(subjects[s]) : 0;
      if (turn < 0) continue;
      series[s].calls.push_back(calls);
      if (timer.separates()) series[s].overhead.push_back(overhead);
    }
  }
  return series;
}

std::vector<Samples> time_briefly(const Workload& workload, std::span<const Subject> subjects, int samples,
                                  cudaStream_t stream) {
  const Trace none;
  Timer timer(workload, subjects, Protocol::warm, stream, none);
  std::vector<Samples> series(subjects.size());
  for (int turn = 0; turn < samples; ++turn) {
    const double overhead = timer.sample_briefly(nullptr);
    for (size_t s = 0; s < subjects.size(); ++s) {
      series[s].calls.push_back(timer.sample_briefly(&subjects[s]));
      series[s].overhead.push_back(overhead);
    }
  }
  return series;
}

}  // namespace fftune
