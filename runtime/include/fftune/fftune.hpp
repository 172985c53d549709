// Owning C++ handles over fftune.h, which documents the behaviour. Needs C++11.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "fftune/fftune.h"

namespace fftune {

class Error : public std::runtime_error {
 public:
  fftune_status status() const noexcept { return status_; }

  // Throws the calling thread's last error unless `status` is FFTUNE_OK.
  static void check(fftune_status status) {
    if (status != FFTUNE_OK) throw Error(status);
  }

 private:
  explicit Error(fftune_status status) : std::runtime_error(fftune_last_error()), status_(status) {}
  fftune_status status_;
};

inline fftune_workload workload(const std::string& name) {
  fftune_workload parsed{};
  Error::check(fftune_workload_parse(name.c_str(), &parsed));
  return parsed;
}

class Table {
 public:
  // Stands for $FFTUNE_PLANS, then the user's plans, then the installed tables.
  Table() = default;

  explicit Table(const std::string& path) {
    fftune_table* table = nullptr;
    Error::check(fftune_table_open(path.c_str(), &table));
    handle_.reset(table);
  }

  Table(const void* data, size_t bytes) {
    fftune_table* table = nullptr;
    Error::check(fftune_table_open_memory(data, bytes, &table));
    handle_.reset(table);
  }

  const fftune_table* get() const noexcept { return handle_.get(); }

 private:
  std::unique_ptr<fftune_table, void (*)(fftune_table*)> handle_{nullptr, fftune_table_close};
};

class Plan {
 public:
  Plan(const Table& table, const fftune_workload& workload, const fftune_options& options = {}) {
    fftune_plan* plan = nullptr;
    Error::check(fftune_plan_create(table.get(), &workload, &options, &plan));
    handle_.reset(plan);
  }

  static Plan named(const Table& table, const std::string& name, const fftune_options& options = {}) {
    fftune_plan* plan = nullptr;
    Error::check(fftune_plan_create_named(table.get(), name.c_str(), nullptr, &options, &plan));
    return Plan(plan);
  }

  static Plan with_hooks(const Table& table, const std::string& name, const fftune_hooks& hooks,
                         const fftune_options& options = {}) {
    fftune_plan* plan = nullptr;
    Error::check(fftune_plan_create_named(table.get(), name.c_str(), &hooks, &options, &plan));
    return Plan(plan);
  }

  size_t workspace_size() const noexcept { return fftune_plan_workspace_size(get()); }
  fftune_source source() const noexcept { return fftune_plan_source(get()); }
  bool is_miss() const noexcept { return fftune_plan_is_miss(get()) != 0; }
  fftune_reason reason() const noexcept { return fftune_plan_reason(get(), nullptr); }
  std::string describe() const { return fftune_plan_describe(get()); }

  void execute(const void* in, void* out, void* workspace, size_t workspace_bytes,
               CUstream_st* stream) const {
    Error::check(fftune_execute(get(), in, out, workspace, workspace_bytes, stream));
  }

  void execute_filter(const void* in, const void* factors, void* out, void* workspace, size_t workspace_bytes,
                      CUstream_st* stream) const {
    Error::check(fftune_execute_filter(get(), in, factors, out, workspace, workspace_bytes, stream));
  }

  void execute_with(const std::vector<void*>& operands, void* workspace, size_t workspace_bytes,
                    CUstream_st* stream) const {
    Error::check(
        fftune_execute_with(get(), operands.data(), operands.size(), workspace, workspace_bytes, stream));
  }

  const fftune_plan* get() const noexcept { return handle_.get(); }

 private:
  explicit Plan(fftune_plan* plan) { handle_.reset(plan); }

  std::unique_ptr<fftune_plan, void (*)(fftune_plan*)> handle_{nullptr, fftune_plan_destroy};
};

}  // namespace fftune
