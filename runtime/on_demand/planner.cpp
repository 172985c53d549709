#include "runtime/on_demand/planner.hpp"

#include "runtime/fallback/capture_shield.hpp"
#include "runtime/fallback/cufft_plan.hpp"
#include "runtime/on_demand/planner_interface.hpp"
#include "runtime/support/cuda.hpp"
#include "runtime/table/table_search.hpp"

namespace fftune {
namespace {

struct PlannerLibrary {
  SharedLibrary library{{(private_folder() / "libfftune-planner.so").c_str()}, FFTUNE_ERROR_NO_PLAN};
  FFTUNE_IMPORT(fftune_planner1_make);
  FFTUNE_IMPORT(fftune_planner1_generator);
};

class InstalledPlanner final : public Planner {
 public:
  Entry make(const Workload& workload, const std::filesystem::path& markers) override {
    require_no_blocking_capture();
    cufft_version();  // the planner then finds this copy loaded, whatever its own search path
    const auto make_entry = library().fftune_planner1_make;
    std::string reply;
    fftune_status status = FFTUNE_OK;
    CaptureShield(workload).around([&] {
      status = make_entry(to_string(workload).c_str(), markers.c_str(), &reply,
                          [](void* text, const char* bytes, size_t size) {
                            static_cast<std::string*>(text)->assign(bytes, size);
                          });
    });
    if (status != FFTUNE_OK) throw Failure(status, reply);
    return decode_table(reply, "this process").at(0);
  }

  bool upholds(const Evidence& verdict) override {
    try {
      return verdict.cufft == cufft_version() &&
             verdict.source_digest == library().fftune_planner1_generator();
    } catch (const Failure&) {
      return true;  // no race could be held
    }
  }

 private:
  static const PlannerLibrary& library() {
    static const PlannerLibrary loaded;
    return loaded;
  }
};

}  // namespace

Planner& installed_planner() {
  static InstalledPlanner planner;
  return planner;
}

}  // namespace fftune
