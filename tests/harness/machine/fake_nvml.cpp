// The parts of NVML that the harness calls, behaving as nvml.h describes them.
#include "fake_nvml.hpp"

#include <nvml.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdio>
#include <new>
#include <string_view>

namespace fftune {

FakeGpu& fake_gpu() {
  static auto* const gpu =
      new (mmap(nullptr, sizeof(FakeGpu), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)) FakeGpu;
  return *gpu;
}

FakeGpu& reset_fake_gpu() { return *new (&fake_gpu()) FakeGpu; }

}  // namespace fftune

struct nvmlDevice_st {};

namespace {

using fftune::fake_gpu;

nvmlDevice_st whole, slice;

// A slice answers none of these questions itself.
template <class Value>
nvmlReturn_t answer(nvmlDevice_t device, Value* out, auto value) {
  if (device != &whole) return NVML_ERROR_NOT_SUPPORTED;
  *out = value;
  return NVML_SUCCESS;
}

nvmlReturn_t list(const std::array<unsigned, 2>& ids, unsigned* count, nvmlProcessInfo_t* processes) {
  if (!fake_gpu().lists_processes) return NVML_ERROR_NO_PERMISSION;
  const unsigned room = *count;
  *count = std::ranges::count_if(ids, [](unsigned id) { return id != 0; });
  if (room < *count) return NVML_ERROR_INSUFFICIENT_SIZE;
  for (unsigned i = 0; i < *count; ++i) processes[i] = {.pid = ids.at(i)};
  return NVML_SUCCESS;
}

nvmlReturn_t set_locked(bool locked) {
  if (!fake_gpu().may_set_clocks) return NVML_ERROR_NO_PERMISSION;
  fake_gpu().clocks_locked = locked;
  return NVML_SUCCESS;
}

}  // namespace

nvmlReturn_t nvmlInit() { return fake_gpu().driver_loaded ? NVML_SUCCESS : NVML_ERROR_DRIVER_NOT_LOADED; }
nvmlReturn_t nvmlShutdown() { return NVML_SUCCESS; }

const char* nvmlErrorString(nvmlReturn_t result) {
  return result == NVML_ERROR_DRIVER_NOT_LOADED ? "no driver" : "refused";
}

nvmlReturn_t nvmlSystemGetDriverVersion(char* version, unsigned length) {
  std::snprintf(version, length, "580.1.2");
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByUUID(const char* uuid, nvmlDevice_t* device) {
  const std::string_view name = uuid;
  if (name != "GPU-fake" && name != "MIG-fake") return NVML_ERROR_NOT_FOUND;
  *device = name == "GPU-fake" ? &whole : &slice;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetDeviceHandleFromMigDeviceHandle(nvmlDevice_t migDevice, nvmlDevice_t* device) {
  if (migDevice != &slice) return NVML_ERROR_INVALID_ARGUMENT;
  *device = &whole;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetClockInfo(nvmlDevice_t device, nvmlClockType_t type, unsigned* clock) {
  return answer(device, clock, type == NVML_CLOCK_SM ? fake_gpu().sm_mhz : 2619);
}

nvmlReturn_t nvmlDeviceGetTemperature(nvmlDevice_t device, nvmlTemperatureSensors_t, unsigned* temp) {
  return answer(device, temp, 41);
}

nvmlReturn_t nvmlDeviceGetCurrentClocksEventReasons(nvmlDevice_t device,
                                                    unsigned long long* clocksEventReasons) {
  return answer(device, clocksEventReasons, fake_gpu().reasons);
}

nvmlReturn_t nvmlDeviceGetDisplayActive(nvmlDevice_t device, nvmlEnableState_t* isActive) {
  return answer(device, isActive, NVML_FEATURE_DISABLED);
}

nvmlReturn_t nvmlDeviceGetUtilizationRates(nvmlDevice_t device, nvmlUtilization_t* utilization) {
  return answer(device, utilization, nvmlUtilization_t{.gpu = fake_gpu().utilisation});
}

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses(nvmlDevice_t, unsigned* infoCount,
                                                  nvmlProcessInfo_t* infos) {
  if (fake_gpu().listings_until_idle-- == 0) fake_gpu().computing = {};
  return list(fake_gpu().computing, infoCount, infos);
}

nvmlReturn_t nvmlDeviceGetGraphicsRunningProcesses(nvmlDevice_t, unsigned* infoCount,
                                                   nvmlProcessInfo_t* infos) {
  return list(fake_gpu().drawing, infoCount, infos);
}

nvmlReturn_t nvmlDeviceSetGpuLockedClocks(nvmlDevice_t, unsigned, unsigned) { return set_locked(true); }
nvmlReturn_t nvmlDeviceResetGpuLockedClocks(nvmlDevice_t) { return set_locked(false); }
