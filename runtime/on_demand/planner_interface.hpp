// All that passes between libfftune and its planner, each of which has its own copy of the runtime and maybe
// of the C++ library. It is private to fftune. A change of meaning takes a new number in both names.
#pragma once

#include "runtime/support/failure.hpp"

namespace fftune {

// A program that did not ask for a plan, and goes on while one is made. The planner holds none of the GPU's
// memory outside its visits, and only a small share of what is free during one.
class Landlord {
 public:
  // Waits until the GPU is the planner's. False if that time does not come.
  virtual bool enter() noexcept = 0;
  virtual void leave() noexcept = 0;

 protected:
  ~Landlord() = default;
};

// While it lives, the GPU is the planner's. Nothing else touches CUDA, as the program may reset the device.
class Visit {
 public:
  explicit Visit(Landlord* landlord) : landlord_(landlord) {
    if (landlord && !landlord->enter())
      throw Failure(FFTUNE_ERROR_NO_PLAN, "the program left no moment in which to plan");
  }
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;
  ~Visit() {
    if (landlord_) landlord_->leave();
  }

 private:
  Landlord* landlord_;
};

struct PlannerCall {
  const char* workload = "";    // its line
  bool only_pointwise = false;  // compile the hooks for the GPU, and neither search nor touch it
  const char* markers = "";     // they are files whose paths start so, unless this is empty
  const char* rival = "";       // a recipe that won a near batch, unless this is empty
  size_t workspace_limit = SIZE_MAX;
  Landlord* landlord = nullptr;  // null if the caller waits for the plan
  bool (*cancelled)() = [] { return false; };
  void* caller = nullptr;
  // Called once: with a table of one entry if the status is FFTUNE_OK, else with the reason.
  void (*reply)(void* caller, const char* bytes, size_t size) = nullptr;
};

}  // namespace fftune

extern "C" {

// Makes a plan in the current context, whose thread is in relaxed capture mode.
FFTUNE_API fftune_status fftune_planner4_make(const fftune::PlannerCall* call);

// The `source_digest` that this planner gives a win of cuFFT's.
FFTUNE_API const char* fftune_planner4_generator(void);

// The `main` of the process in which the planner tries a GPU's features.
FFTUNE_API int fftune_planner4_try_features(int count, char** arguments);
}
