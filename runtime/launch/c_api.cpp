// The C boundary: checks for null, and turns exceptions into statuses.
#include <new>

#include "fftune/fftune.h"
#include "runtime/launch/plan.hpp"

static_assert(sizeof(fftune_workload) == 128 && sizeof(fftune_options) == 128 &&
                  sizeof(fftune_array) == 128 && sizeof(fftune_operand) == 96 && sizeof(fftune_hooks) == 64,
              "these sizes are fixed");

struct fftune_table {
  fftune::Entries entries;
};

struct fftune_plan : fftune::DevicePlan {
  using DevicePlan::DevicePlan;
};

namespace {

thread_local std::string last_error;

template <class Body>
fftune_status guarded(const Body& body) {
  try {
    body();
    return FFTUNE_OK;
  } catch (const fftune::Failure& failure) {
    last_error = failure.what();
    return failure.status();
  } catch (const std::bad_alloc&) {
    last_error = "out of memory";
    return FFTUNE_ERROR_OUT_OF_MEMORY;
  } catch (const std::exception& error) {
    last_error = error.what();
    return FFTUNE_ERROR_INTERNAL;
  }
}

template <class T>
T* required(T* pointer, const char* name) {
  if (!pointer) fftune::refuse(std::string("the argument `") + name + "` is null");
  return pointer;
}

}  // namespace

fftune_status fftune_workload_parse(const char* name, fftune_workload* out) {
  return guarded([&] { *required(out, "out") = to_c(fftune::parse_workload(required(name, "name"))); });
}

fftune_status fftune_workload_arrays(const char* name, fftune_array* out, size_t capacity, size_t* count) {
  return guarded([&] {
    const fftune::Workload workload = fftune::parse_workload(required(name, "name"));
    const std::vector<fftune::Operand> operands = operands_of_call(workload);
    *required(count, "count") = operands.size();
    for (size_t o = 0; o < std::min(capacity, operands.size()); ++o) {
      const fftune::Operand& operand = operands[o];
      const auto [batch, nz, ny, nx] = operand.extents;
      const auto [item, z, y, x] = operand.strides;
      const bool inplace = workload.inplace && operand.array == fftune::kInput;
      required(out, "out")[o] = {
          .type = fftune::Declared{.precision = operand.precision, .width = operand.width}.type(),
          .written = operand.access != fftune::Access::read,
          .extents = {batch, operand.fields, nz, ny, nx},
          .strides = {item, operand.field_stride, z, y, x},
          .bytes = static_cast<int64_t>(operand.bytes),
          .inplace = inplace,
          .on_host = operand.on_host};
    }
  });
}

fftune_status fftune_table_open(const char* path, fftune_table** out) {
  return guarded([&] {
    *required(out, "out") = nullptr;
    *out = new fftune_table{fftune::read_table(required(path, "path"))};
  });
}

fftune_status fftune_table_open_memory(const void* data, size_t bytes, fftune_table** out) {
  return guarded([&] {
    *required(out, "out") = nullptr;
    const std::string_view view(static_cast<const char*>(required(data, "data")), bytes);
    *out = new fftune_table{fftune::decode_table(view, "the table in memory")};
  });
}

void fftune_table_close(fftune_table* table) { delete table; }

fftune_status fftune_plan_create(const fftune_table* table, const fftune_workload* workload,
                                 const fftune_options* options, fftune_plan** out) {
  return guarded([&] {
    *required(out, "out") = nullptr;
    const fftune::Workload wanted = fftune::from_c(*required(workload, "workload"));
    *out = new fftune_plan(table ? &table->entries : nullptr, wanted, options ? *options : fftune_options{});
  });
}

fftune_status fftune_plan_create_named(const fftune_table* table, const char* name, const fftune_hooks* hooks,
                                       const fftune_options* options, fftune_plan** out) {
  return guarded([&] {
    *required(out, "out") = nullptr;
    const fftune::Workload wanted =
        fftune::parse_workload(required(name, "name"), hooks ? fftune::from_c(*hooks) : fftune::Hooks{});
    *out = new fftune_plan(table ? &table->entries : nullptr, wanted, options ? *options : fftune_options{});
  });
}

size_t fftune_plan_workspace_size(const fftune_plan* plan) { return plan ? plan->workspace_bytes() : 0; }

fftune_source fftune_plan_source(const fftune_plan* plan) {
  return plan ? plan->choice().source : FFTUNE_SOURCE_CUFFT;
}

int fftune_plan_is_miss(const fftune_plan* plan) { return !plan || plan->choice().miss ? 1 : 0; }

fftune_reason fftune_plan_reason(const fftune_plan* plan, const char** detail) {
  if (detail) *detail = plan ? plan->choice().obstacle.c_str() : "no plan";
  return plan ? plan->choice().reason : FFTUNE_REASON_PLANNING_FAILED;
}

const char* fftune_plan_describe(const fftune_plan* plan) {
  return plan ? plan->description().c_str() : "no plan";
}

fftune_status fftune_execute(const fftune_plan* plan, const void* in, void* out, void* workspace,
                             size_t workspace_bytes, cudaStream_t stream) {
  return guarded([&] {
    check_entry_point(required(plan, "plan")->workload(), false);
    plan->execute({in, out, workspace}, workspace_bytes, stream);
  });
}

fftune_status fftune_execute_filter(const fftune_plan* plan, const void* in, const void* factors, void* out,
                                    void* workspace, size_t workspace_bytes, cudaStream_t stream) {
  return guarded([&] {
    check_entry_point(required(plan, "plan")->workload(), true);
    plan->execute({in, out, workspace, {factors}}, workspace_bytes, stream);
  });
}

fftune_status fftune_execute_with(const fftune_plan* plan, void* const* operands, size_t count,
                                  void* workspace, size_t workspace_bytes, cudaStream_t stream) {
  return guarded([&] {
    const std::span pointers(required(operands, "operands"), count);
    required(plan, "plan");
    plan->execute(buffers_of_call(plan->operands(), pointers, workspace), workspace_bytes, stream);
  });
}

void fftune_plan_destroy(fftune_plan* plan) { delete plan; }

const char* fftune_last_error(void) { return last_error.c_str(); }
