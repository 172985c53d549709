#include "harness/devices/host_runner.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <boost/context/fiber.hpp>
#include <cstring>
#include <map>
#include <span>
#include <stdexcept>

#include "harness/worker/process.hpp"
#include "kernels/device/host_thread.hpp"
#include "kernels/schedule/tiling.hpp"

namespace fftune {
namespace {

namespace context = boost::context;

constexpr size_t kStackBytes = size_t{256} << 10;
constexpr size_t kSharedGuardBytes = 4096;
constexpr char kNanByte = '\xff';

struct alignas(kWorkspaceAlignment) Line {
  char bytes[kWorkspaceAlignment];
};

std::vector<Line> aligned_bytes(size_t count) { return std::vector<Line>(count / sizeof(Line) + 1); }

// One block's threads as fibers. Each runs as far as it can before the next starts, and each warp as far as
// it can before the next, so a missing barrier gives a wrong result every time.
class Block {
 public:
  Block(HostEntry* entry, const ArgumentWords& arguments, const Step& step)
      : shared_bytes_(step.shared_bytes),
        shared_(aligned_bytes(shared_bytes_ + kSharedGuardBytes)),
        threads_(step.threads),
        state_{0, 0, shared_[0].bytes, yield, this} {
    for (Thread& thread : threads_) {
      thread.fiber = {std::allocator_arg, context::fixedsize_stack(kStackBytes),
                      [this, entry, &arguments](context::fiber&& scheduler) {
                        scheduler_ = std::move(scheduler);
                        while (!closing_) {
                          entry(&state_, arguments.data());
                          stop_at(Stop::end);
                        }
                        return std::move(scheduler_);
                      }};
    }
  }

  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;

  ~Block() {
    closing_ = true;
    for (Thread& thread : threads_) {
      if (thread.stop == Stop::end) std::move(thread.fiber).resume();
    }
  }

  void run(unsigned block) {
    state_.block = block;
    std::memset(state_.shared, kNanByte, shared_bytes_ + kSharedGuardBytes);
    for (Thread& thread : threads_) thread.stop = Stop::block_barrier;
    while (release(threads_, Stop::block_barrier)) {
      for (size_t first = 0; first < threads_.size(); first += kWarp) run_warp(first);
    }
    const std::string_view guard(state_.shared + shared_bytes_, kSharedGuardBytes);
    if (guard.find_first_not_of(kNanByte) != std::string_view::npos) {
      throw std::runtime_error("it wrote past the end of its shared memory");
    }
  }

 private:
  enum class Stop : int { none, warp_barrier, block_barrier, end };

  struct Thread {
    context::fiber fiber;
    Stop stop = Stop::end;
  };

  static void yield(HostThread* self, bool whole_block) {
    static_cast<Block*>(self->runner)->stop_at(whole_block ? Stop::block_barrier : Stop::warp_barrier);
  }

  void stop_at(Stop stop) {
    threads_[state_.thread].stop = stop;
    scheduler_ = std::move(scheduler_).resume();
  }

  // Lets the threads pass if they wait at this kind of barrier.
  static bool release(std::span<Thread> threads, Stop barrier) {
    const auto waiting = std::ranges::count(threads, barrier, &Thread::stop);
    if (waiting > 0 && waiting < std::ssize(threads))
      throw std::runtime_error("only some threads reach a barrier");
    for (Thread& thread : threads.first(waiting)) thread.stop = Stop::none;
    return waiting > 0;
  }

  void run_warp(size_t first) {
    const std::span warp =
        std::span(threads_).subspan(first, std::min<size_t>(kWarp, threads_.size() - first));
    do {
      for (Thread& thread : warp) {
        state_.thread = &thread - threads_.data();
        thread.fiber = std::move(thread.fiber).resume();
      }
    } while (release(warp, Stop::warp_barrier));
  }

  size_t shared_bytes_;
  std::vector<Line> shared_;
  context::fiber scheduler_;
  std::vector<Thread> threads_;
  HostThread state_;
  bool closing_ = false;
};

class Library {
 public:
  explicit Library(const std::string& code)
      : file_(code), handle_(dlopen(file_.path.c_str(), RTLD_NOW), dlclose) {
    if (handle_) entry_ = reinterpret_cast<HostEntry*>(dlsym(handle_.get(), "fftune_host_entry"));
    if (!entry_) throw std::runtime_error(std::string("cannot load a kernel on the host: ") + dlerror());
  }

  HostEntry* entry() const { return entry_; }

 private:
  MemoryFile file_;  // stays open, or the loader would take the next file of this path for the same library
  std::unique_ptr<void, int (*)(void*)> handle_;
  HostEntry* entry_ = nullptr;
};

class HostProgram final : public Executor {
 public:
  HostProgram(Program program, const Workload& workload, double scale)
      : program_(std::move(program)), workload_(workload), scale_(scale) {
    for (const Variant& variant : program_.variants) {
      for (const Step& step : variant.steps) libraries_.try_emplace(step.code, *step.code);
    }
  }

  size_t workspace_bytes() const override { return program_.workspace_bytes(workload_.batch); }

  void enqueue(const Buffers& buffers, CUstream_st* /*stream*/) const override {
    for (const Step& step : program_.variants[variant_for(program_, workload_, buffers)].steps) {
      std::vector<Line> constants = aligned_bytes(step.constants->size());
      std::memcpy(constants.data(), step.constants->data(), step.constants->size());
      ArgumentWords arguments{};
      Block block(libraries_.at(step.code).entry(), arguments, step);
      for (int64_t round = 0; round < step.chunks.rounds(workload_.batch); ++round) {
        arguments = bind_arguments(step, workload_, scale_, buffers, constants.data(), round);
        for (int64_t b = 0; b < step.blocks(workload_.batch); ++b) block.run(b);
      }
    }
  }

 private:
  Program program_;
  Workload workload_;
  double scale_;
  std::map<Blob, Library> libraries_;
};

}  // namespace

std::unique_ptr<Executor> load_on_host(const Program& program, const Workload& workload, double scale) {
  return std::make_unique<HostProgram>(program, workload, scale);
}

}  // namespace fftune
