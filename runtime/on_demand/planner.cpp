#include "runtime/on_demand/planner.hpp"

#include "runtime/fallback/cufft_plan.hpp"
#include "runtime/on_demand/exit_hold.hpp"
#include "runtime/support/cuda.hpp"
#include "runtime/table/table_search.hpp"

namespace fftune {
namespace {

struct PlannerLibrary {
  SharedLibrary library{{(private_folder() / "libfftune-planner.so").c_str()}, FFTUNE_ERROR_NO_PLAN};
  FFTUNE_IMPORT(fftune_planner4_make);
  FFTUNE_IMPORT(fftune_planner4_generator);
};

class InstalledPlanner final : public Planner {
 public:
  Entry make(const Order& order, const std::filesystem::path& markers) override {
    if (!order.landlord) require_no_blocking_capture();
    cufft_version();  // the planner then finds this copy loaded, whatever its own search path
    const std::string name = to_line(order.workload);
    std::string reply;
    const PlannerCall call{.workload = name.c_str(),
                           .only_pointwise = order.only_pointwise,
                           .markers = markers.c_str(),
                           .rival = order.rival.c_str(),
                           .workspace_limit = order.workspace_limit,
                           .landlord = order.landlord,
                           .cancelled = process_is_exiting,
                           .caller = &reply,
                           .reply = [](void* text, const char* bytes, size_t size) {
                             static_cast<std::string*>(text)->assign(bytes, size);
                           }};
    const fftune_status status = library().fftune_planner4_make(&call);
    if (status != FFTUNE_OK) throw Failure(status, reply);
    return decode_table(reply, "this process").at(0);
  }

  bool upholds(const Evidence& verdict) override {
    try {
      return verdict.cufft == cufft_version() &&
             verdict.source_digest == library().fftune_planner4_generator();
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
  static Planner& planner = *new InstalledPlanner;
  return planner;
}

}  // namespace fftune
