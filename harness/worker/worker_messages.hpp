// What passes between a worker and its parent, as MessagePack.
#pragma once

#include <nlohmann/json.hpp>

#include "harness/worker/worker.hpp"
#include "runtime/table/program_codec.hpp"
#include "runtime/table/table.hpp"

namespace fftune {

inline nlohmann::json pack_bytes(const std::string& bytes) {
  return nlohmann::json::binary({bytes.begin(), bytes.end()});
}

inline std::string unpack_bytes(const nlohmann::json& packed) {
  return {packed.get_binary().begin(), packed.get_binary().end()};
}

inline std::string serialise(const nlohmann::json& message) {
  std::string bytes;
  nlohmann::json::to_msgpack(message, bytes);
  return bytes;
}

inline void to_json(nlohmann::json& packed, const Program& program) {
  if (!program.variants.empty())
    packed = encode_program(program, [](const Blob& blob) { return pack_bytes(*blob); });
}

inline Program unpack_program(const nlohmann::json& packed, const Workload& workload) {
  if (packed.is_null()) return {};
  return decode_program(packed, workload,
                        [](const nlohmann::json& blob) { return make_blob(unpack_bytes(blob)); });
}

inline void to_json(nlohmann::json& packed, const SubjectRequest& request) {
  packed = {{"kind", request.kind}, {"program", request.program}};
}

inline void to_json(nlohmann::json& packed, const Workload& workload) { packed = to_line(workload); }

inline void from_json(const nlohmann::json& packed, Workload& workload) {
  workload = parse_workload(packed.get<std::string>());
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceLimits, model, shared_per_block, shared_per_sm, threads_per_sm,
                                   blocks_per_sm, registers_per_sm, f32_per_f64, dram_bytes_per_cycle)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GpuInfo, limits, uuid, driver, cufft)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Samples, calls, overhead)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Timings, samples, steady, conditions, doubt)

}  // namespace fftune
