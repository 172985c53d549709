#include "dropin/serving/gpu.hpp"

#include <sys/resource.h>

#include <csignal>
#include <thread>
#include <unordered_set>

#include "dropin/serving/worth.hpp"
#include "runtime/launch/launcher.hpp"
#include "runtime/launch/plan.hpp"
#include "runtime/on_demand/exit_hold.hpp"
#include "runtime/support/clock.hpp"
#include "runtime/support/cuda.hpp"
#include "runtime/table/lookup.hpp"

namespace fftune {
namespace {

constexpr size_t kMaxPlans = 4096;
constexpr double kQuietSeconds = 1;  // the stream may be waiting for this very thread
constexpr int kNiceness = 10;
constexpr size_t kSpareShare = 16;
constexpr size_t kReserveBytes = size_t{128} << 20;

struct RefusedPlan : Failure {
  explicit RefusedPlan(const Failure& failure) : Failure(failure) {}
};

class CheckedPlan final : public Executor {
 public:
  CheckedPlan(const Entries& table, const Workload& workload) try
      : plan_(&table, workload, {.forbid_fallback = 1, .on_demand = -1}) {
  } catch (const Failure& failure) {
    if (failure.status() == FFTUNE_ERROR_NO_PLAN) throw RefusedPlan(failure);
  }

  size_t workspace_bytes() const override { return plan_.workspace_bytes(); }
  void enqueue(const Buffers& buffers, cudaStream_t stream) const override {
    plan_.execute(buffers, workspace_bytes(), stream);
  }

 private:
  DevicePlan plan_;
};

// These forms of the functions know the edges of dependent launches, which the older ones refuse.
struct Graphs {
  using Nodes = std::vector<CUgraphNode>;
  using Edge = uint64_t;

  const SharedLibrary& library = driver().library;
  CUresult (*capture_info)(CUstream, CUstreamCaptureStatus*, cuuint64_t*, CUgraph*, const CUgraphNode**,
                           const Edge**,
                           size_t*) = library.function<decltype(capture_info)>("cuStreamGetCaptureInfo_v3");
  CUresult (*dependencies)(CUgraphNode, CUgraphNode*, Edge*, size_t*) =
      library.function<decltype(dependencies)>("cuGraphNodeGetDependencies_v2");
};

struct Capture {
  explicit Capture(cudaStream_t stream) {
    CUstreamCaptureStatus status{};
    const CUgraphNode* nodes = nullptr;
    const Graphs::Edge* edges = nullptr;
    size_t count = 0;
    check(graphs().capture_info(stream, &status, &id, &graph, &nodes, &edges, &count), "inspect a capture");
    if (status != CU_STREAM_CAPTURE_STATUS_ACTIVE) refuse("the stream's capture has failed");
    last.assign(nodes, nodes + count);
  }

  static const Graphs& graphs() {
    static const Graphs loaded;
    return loaded;
  }

  cuuint64_t id = 0;
  CUgraph graph = nullptr;
  Graphs::Nodes last;  // which the next node will wait for
};

class CudaGpu final : public Gpu {
 public:
  uint64_t context() override {
    const RelaxedCapture relaxed;
    CUcontext current = nullptr;
    if (driver().cuCtxGetCurrent(&current) != CUDA_SUCCESS || !current) current = current_device().context;
    static const auto get_id = driver().library.function<decltype(&cuCtxGetId)>("cuCtxGetId");
    unsigned long long id = 0;
    check(get_id(current, &id), "identify the CUDA context");
    return id;
  }

  void run_beside(std::function<void()> body) override {
    CUcontext current = nullptr;
    check(driver().cuCtxGetCurrent(&current), "find the CUDA context");
    std::thread([current, body = std::move(body)] {
      const ExitHold hold;
      sigset_t every_signal;
      sigfillset(&every_signal);
      pthread_sigmask(SIG_BLOCK, &every_signal, nullptr);
      setpriority(PRIO_PROCESS, 0, kNiceness);  // on Linux, of this thread alone
      if (!process_is_exiting() && driver().cuCtxSetCurrent(current) == CUDA_SUCCESS) body();
    }).detach();
  }

  Offer offer(const Workload& workload, size_t workspace_limit, Landlord* landlord) override {
    try {
      return offer_among(workload, workspace_limit, landlord, [](const Program&) {});
    } catch (const RefusedPlan&) {  // as one of CUDA 13 is by an older driver
      return offer_among(workload, workspace_limit, landlord, [&](const Program& program) {
        const Visit visit(landlord);
        const Launcher loaded(program, workload, 1);
      });
    }
  }

  // `admit` throws for a program that is to be passed over.
  Offer offer_among(const Workload& workload, size_t workspace_limit, Landlord* landlord,
                    const std::function<void(const Program&)>& admit) {
    const ExitHold hold;
    auto visit = std::make_unique<Visit>(landlord);
    const RelaxedCapture relaxed;
    const CurrentDevice device = current_device();
    visit.reset();
    Offer offer{.handling = {.name = to_string(workload),
                             .standing = Handling::Standing::untuned,
                             .device = device.ordinal}};
    std::string& note = offer.handling.note;
    if (plans_ >= kMaxPlans) refuse("fftune holds no more than " + std::to_string(kMaxPlans) + " plans");
    const fftune_options options{.on_demand =
                                     landlord ? FFTUNE_ON_DEMAND_OWN_BATCH : FFTUNE_ON_DEMAND_STORED};
    // Nothing is loaded until the evidence has been weighed.
    const Choice choice = choose(
        {nullptr, workload, options, device.model, device.shared_bytes_per_block, workspace_limit, landlord},
        process_on_demand(), admit);
    if (!choice.miss) offer.handling.standing = Handling::Standing::tuned;
    note = choice.entry ? why_cufft_stays(*choice.entry, workload) : choice.obstacle;
    if (choice.entry && note.empty()) {
      visit = std::make_unique<Visit>(landlord);
      if (!can_spare(0)) refuse("the GPU's memory is nearly full");
      offer.plan = std::make_shared<CheckedPlan>(Entries{*choice.entry}, workload);
      offer.handling.served = true;
      note = quality(choice.source);
      ++plans_;
      if (choice.reason == FFTUNE_REASON_NEAR_BATCH) offer.prospect = Offer::Prospect::plan;
    } else if (choice.reason == FFTUNE_REASON_CUFFT_WON) {
      if (!landlord && choice.entry && choice.entry->evidence.on_demand)
        offer.prospect = Offer::Prospect::lapsed_verdict;
    } else if (choice.reason >= FFTUNE_REASON_NOT_STORED && choice.reason != FFTUNE_REASON_NEAR_BATCH) {
      offer.prospect = Offer::Prospect::plan;
      note = landlord ? choice.obstacle : "it had no plan yet";
    }
    return offer;
  }

  bool capturing(cudaStream_t stream) override {
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    check(cudaStreamIsCapturing(stream, &status), "inspect the stream");
    return status != cudaStreamCaptureStatusNone;
  }

  Lane lane(cudaStream_t stream) override {
    if (capturing(stream)) return {reinterpret_cast<uintptr_t>(stream), Capture(stream).id, true};
    unsigned long long id = 0;
    check(cudaStreamGetId(stream, &id), "identify the stream");
    return {id};
  }

  bool falls_quiet(cudaStream_t stream) override {
    const RelaxedCapture relaxed;
    require_no_blocking_capture();
    if (capturing(stream)) return false;
    const Deadline end = after(kQuietSeconds);
    while (cudaStreamQuery(stream) == cudaErrorNotReady && Clock::now() < end) std::this_thread::yield();
    return cudaStreamQuery(stream) == cudaSuccess;
  }

  const void* last_node(cudaStream_t stream) override {
    const Capture capture(stream);
    return capture.last.size() == 1 ? capture.last[0] : nullptr;
  }

  bool follows(cudaStream_t stream, const void* node) override {
    Graphs::Nodes queue = Capture(stream).last;
    std::unordered_set<const void*> seen(queue.begin(), queue.end());
    for (size_t next = 0; next < queue.size() && !seen.contains(node); ++next) {
      size_t count = 0;
      check(Capture::graphs().dependencies(queue[next], nullptr, nullptr, &count), "inspect a graph");
      if (count == 0) continue;
      Graphs::Nodes before(count);
      std::vector<Graphs::Edge> edges(count);
      check(Capture::graphs().dependencies(queue[next], before.data(), edges.data(), &count),
            "inspect a graph");
      std::ranges::copy_if(before, std::back_inserter(queue),
                           [&](CUgraphNode one) { return seen.insert(one).second; });
    }
    return seen.contains(node);
  }

  void flag_end_of_graph(cudaStream_t stream, std::atomic<bool>& flag) override {
    const RelaxedCapture relaxed;
    cudaUserObject_t object = nullptr;
    const auto raise = [](void* ended) { *static_cast<std::atomic<bool>*>(ended) = true; };
    check(cudaUserObjectCreate(&object, &flag, raise, 1, cudaUserObjectNoDestructorSync), "watch a graph");
    check(cudaGraphRetainUserObject(Capture(stream).graph, object, 1, cudaGraphUserObjectMove),
          "watch a graph");
  }

  bool can_spare(size_t bytes) override {
    const RelaxedCapture relaxed;
    size_t free = 0;
    size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "query the GPU's memory");
    return free >= kReserveBytes + kSpareShare * bytes;
  }

  std::shared_ptr<void> allocate(size_t bytes) override {
    const RelaxedCapture relaxed;
    auto witness = std::make_shared<ContextWitness>();
    // After a reset, the address may be that of the program's own memory.
    return {allocate_on_device(bytes).release(), [witness](void* memory) mutable {
              const RelaxedCapture freeing;
              if (witness->context_lives()) cudaFree(memory);
              witness.reset();
            }};
  }

  void copy(void* to, const void* from, size_t bytes, cudaStream_t stream) override {
    const RelaxedCapture relaxed;
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), "copy data to check it");
    check(cudaStreamSynchronize(stream), "copy data to check it");
  }

 private:
  std::atomic<size_t> plans_ = 0;
};

}  // namespace

std::unique_ptr<Gpu> make_cuda_gpu() { return std::make_unique<CudaGpu>(); }

}  // namespace fftune
