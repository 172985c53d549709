#include "harness/machine/gpu_monitor.hpp"

#include <nvml.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "runtime/support/shared_library.hpp"
#include "runtime/support/text.hpp"

namespace fftune {
namespace {

struct Reason {
  uint64_t bit;
  const char* name;
  bool throttles;
};

constexpr std::array kReasons{
    Reason{nvmlClocksEventReasonGpuIdle, "idle", false},
    Reason{nvmlClocksEventReasonApplicationsClocksSetting, "clocks set by a user", false},
    Reason{nvmlClocksEventReasonSwPowerCap, "power cap", false},
    Reason{nvmlClocksEventReasonSyncBoost, "sync boost", false},
    Reason{nvmlClocksEventReasonDisplayClockSetting, "display clock", false},
    Reason{nvmlClocksThrottleReasonHwSlowdown, "hardware slowdown", true},
    Reason{nvmlClocksEventReasonSwThermalSlowdown, "thermal slowdown", false},
    Reason{nvmlClocksThrottleReasonHwThermalSlowdown, "hardware thermal slowdown", true},
    Reason{nvmlClocksThrottleReasonHwPowerBrakeSlowdown, "power brake", true},
};

// Calls an NVML function whose last parameter receives the answer.
template <class Value>
std::optional<Value> ask(auto function, auto... arguments) {
  Value value{};
  if (function(arguments..., &value) != NVML_SUCCESS) return std::nullopt;
  return value;
}

std::optional<std::vector<unsigned>> process_ids(auto list, nvmlDevice_t device) {
  std::vector<nvmlProcessInfo_t> processes;
  unsigned count = 0;
  nvmlReturn_t status = list(device, &count, nullptr);
  if (status == NVML_ERROR_INSUFFICIENT_SIZE) {
    constexpr unsigned kNewcomers = 64;  // that may start between the two calls
    count += kNewcomers;
    processes.resize(count);
    status = list(device, &count, processes.data());
  }
  if (status != NVML_SUCCESS) return std::nullopt;
  processes.resize(count);
  std::vector<unsigned> ids(count);
  std::ranges::transform(processes, ids.begin(), &nvmlProcessInfo_t::pid);
  return ids;
}

// A program that waits for us still holds its context. In a container, NVML lists it under another id.
void drop_idle_caller(std::vector<unsigned>& ids) {
  const std::string caller = environment("FFTUNE_IDLE_PROCESS");
  if (caller.empty() || ids.empty()) return;
  const auto listed = std::ranges::find_if(ids, [&](unsigned id) { return std::to_string(id) == caller; });
  ids.erase(listed == ids.end() ? ids.begin() : listed);
}

}  // namespace

bool Conditions::throttled() const {
  return std::ranges::any_of(
      kReasons, [&](const Reason& reason) { return reason.throttles && (reasons & reason.bit) != 0; });
}

bool Conditions::hot() const { return (reasons & nvmlClocksEventReasonSwThermalSlowdown) != 0; }

std::string to_string(const Conditions& conditions) {
  std::string text;
  const auto add = [&](const std::string& part) { text += (text.empty() ? "" : ", ") + part; };
  if (conditions.sm_mhz) add("SM " + std::to_string(*conditions.sm_mhz) + " MHz");
  if (conditions.memory_mhz) add("memory " + std::to_string(*conditions.memory_mhz) + " MHz");
  if (conditions.celsius) add(std::to_string(*conditions.celsius) + " C");
  for (const Reason& reason : kReasons) {
    if ((conditions.reasons & reason.bit) != 0) add(reason.name);
  }
  return text.empty() ? "NVML cannot tell the clocks" : text;
}

struct GpuMonitor::Nvml {
  SharedLibrary library{{"libnvidia-ml.so.1"}, FFTUNE_ERROR_CUDA};
  FFTUNE_IMPORT(nvmlDeviceGetClockInfo);
  FFTUNE_IMPORT(nvmlDeviceGetComputeRunningProcesses);
  FFTUNE_IMPORT(nvmlDeviceGetCurrentClocksEventReasons);
  FFTUNE_IMPORT(nvmlDeviceGetDeviceHandleFromMigDeviceHandle);
  FFTUNE_IMPORT(nvmlDeviceGetDisplayActive);
  FFTUNE_IMPORT(nvmlDeviceGetGraphicsRunningProcesses);
  FFTUNE_IMPORT(nvmlDeviceGetHandleByUUID);
  FFTUNE_IMPORT(nvmlDeviceGetTemperature);
  FFTUNE_IMPORT(nvmlDeviceGetUtilizationRates);
  FFTUNE_IMPORT(nvmlDeviceResetGpuLockedClocks);
  FFTUNE_IMPORT(nvmlDeviceSetGpuLockedClocks);
  FFTUNE_IMPORT(nvmlErrorString);
  FFTUNE_IMPORT(nvmlInit);
  FFTUNE_IMPORT(nvmlShutdown);
  FFTUNE_IMPORT(nvmlSystemGetDriverVersion);

  nvmlDevice_t device = nullptr;
  nvmlDevice_t board = nullptr;  // a MIG slice has processes of its own, but its GPU's clocks
};

GpuMonitor::GpuMonitor(const std::string& uuid) {
  try {
    auto nvml = std::make_unique<Nvml>();
    if (const nvmlReturn_t status = nvml->nvmlInit(); status != NVML_SUCCESS) {
      obstacle_ = std::string("NVML does not start: ") + nvml->nvmlErrorString(status);
      return;
    }
    nvml_ = std::move(nvml);
  } catch (const Failure& failure) {
    obstacle_ = failure.what();
    return;
  }
  if (const nvmlReturn_t status = nvml_->nvmlDeviceGetHandleByUUID(uuid.c_str(), &nvml_->device);
      status != NVML_SUCCESS) {
    obstacle_ = "NVML does not know " + uuid + ": " + nvml_->nvmlErrorString(status);
    return;
  }
  nvml_->board = ask<nvmlDevice_t>(nvml_->nvmlDeviceGetDeviceHandleFromMigDeviceHandle, nvml_->device)
                     .value_or(nvml_->device);
}

GpuMonitor::~GpuMonitor() {
  if (nvml_) nvml_->nvmlShutdown();
}

std::string GpuMonitor::driver_version() const {
  std::array<char, NVML_SYSTEM_DRIVER_VERSION_BUFFER_SIZE> version{};
  if (!nvml_ || nvml_->nvmlSystemGetDriverVersion(version.data(), version.size()) != NVML_SUCCESS) return {};
  return version.data();
}

Conditions GpuMonitor::read() const {
  if (!obstacle_.empty()) return {};
  const Nvml& nvml = *nvml_;
  return {ask<unsigned>(nvml.nvmlDeviceGetClockInfo, nvml.board, NVML_CLOCK_SM),
          ask<unsigned>(nvml.nvmlDeviceGetClockInfo, nvml.board, NVML_CLOCK_MEM),
          ask<unsigned>(nvml.nvmlDeviceGetTemperature, nvml.board, NVML_TEMPERATURE_GPU),
          ask<unsigned long long>(nvml.nvmlDeviceGetCurrentClocksEventReasons, nvml.board).value_or(0)};
}

Activity GpuMonitor::activity() const {
  if (!obstacle_.empty()) return {};
  const Nvml& nvml = *nvml_;
  Activity activity{.computing = process_ids(nvml.nvmlDeviceGetComputeRunningProcesses, nvml.device)};
  const auto drawing =
      process_ids(nvml.nvmlDeviceGetGraphicsRunningProcesses, nvml.device).value_or(std::vector<unsigned>{});
  // Under WSL2, NVML counts what Windows draws and lists none of its processes.
  activity.display =
      !drawing.empty() || access("/dev/dxg", F_OK) == 0 ||
      ask<nvmlEnableState_t>(nvml.nvmlDeviceGetDisplayActive, nvml.device) == NVML_FEATURE_ENABLED;
  // Browsers and compositors hold idle compute contexts. An id of 0 is one that a container hides.
  if (activity.computing) {
    std::erase_if(*activity.computing,
                  [&](unsigned id) { return id != 0 && std::ranges::count(drawing, id) != 0; });
    drop_idle_caller(*activity.computing);
  }
  if (const auto rates = ask<nvmlUtilization_t>(nvml.nvmlDeviceGetUtilizationRates, nvml.device)) {
    activity.utilisation = rates->gpu;
  }
  return activity;
}

std::string GpuMonitor::set_clocks_locked(bool locked) const {
  if (!obstacle_.empty()) return obstacle_;
  if (nvml_->board != nvml_->device) return "a MIG slice shares its clocks with the other slices";
  const nvmlReturn_t status = locked ? nvml_->nvmlDeviceSetGpuLockedClocks(
                                           nvml_->device, NVML_CLOCK_LIMIT_ID_TDP, NVML_CLOCK_LIMIT_ID_TDP)
                                     : nvml_->nvmlDeviceResetGpuLockedClocks(nvml_->device);
  if (status == NVML_ERROR_NO_PERMISSION) return "that needs root";
  return status == NVML_SUCCESS ? "" : nvml_->nvmlErrorString(status);
}

}  // namespace fftune
