#include "runtime/table/table.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <nlohmann/json.hpp>

#include "runtime/support/digest.hpp"
#include "runtime/support/failure.hpp"
#include "runtime/support/files.hpp"
#include "runtime/table/program_codec.hpp"

namespace fftune {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Evidence, rehearsed, stale, marks, objective, recipe, note, time_us,
                                   cufft_us, error, driver, compiler, cufft, source_digest)

namespace {

using nlohmann::json;

// magic, version (4 bytes), digest of all that follows, length of the index (4 bytes), index, blobs
constexpr std::string_view kMagic = "FFTUNE\r\n";
constexpr size_t kDigestAt = kMagic.size() + 4;
constexpr size_t kBodyAt = kDigestAt + kDigestLength;
constexpr size_t kMaxIndexBytes = size_t{64} << 20;
// The last blob of a larger table is its seals: the digest of each other blob, and then that of the index.
constexpr size_t kMaxUnsealedBytes = size_t{1} << 20;
constexpr int kMaxDepth = 16;
constexpr int kItemDepth = 3;  // of an entry or a blob, in its list in the index
constexpr std::string_view kBeforeCard = "held to ", kAfterCard = " limits";
// Ends the stored name of a lean entry. fftune 0.2 ignores the limit, but skips a name that it does not know.
constexpr std::string_view kLean = "-lean";

Evidence decode_evidence(const json& stored) {
  json whole = Evidence{.rehearsed = stored.at("rehearsed")};
  whole.update(stored);
  Evidence evidence = whole;
  evidence.on_demand = stored.value("on_demand", false);
  evidence.bare_cufft_us = stored.value("bare_cufft_us", 0.0);
  evidence.workspace_limit = stored.value("workspace_limit", kAnyWorkspace);
  if (const size_t mark = evidence.marks.rfind(kBeforeCard); mark != std::string::npos) {
    const std::string rest = evidence.marks.substr(mark + kBeforeCard.size());
    evidence.limits = rest.substr(0, rest.rfind(kAfterCard));
  }
  return evidence;
}

json encode_evidence(const Evidence& evidence) {
  json stored = evidence;
  if (evidence.on_demand) stored["on_demand"] = true;
  if (evidence.bare_cufft_us > 0) stored["bare_cufft_us"] = evidence.bare_cufft_us;
  if (evidence.lean()) stored["workspace_limit"] = evidence.workspace_limit;
  return stored;
}

bool suits_version_1(const Entry& entry) {
  return entry.workload.plain() && !entry.evidence.lean() &&
         (!entry.program || features_of(*entry.program).size() == 1);
}

std::string encode_word(uint32_t word) { return {reinterpret_cast<const char*>(&word), sizeof word}; }

std::string_view take(std::string_view& bytes, size_t count) {
  if (count > bytes.size()) throw std::runtime_error("it ends early");
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

uint32_t take_word(std::string_view& bytes) {
  uint32_t word = 0;
  std::memcpy(&word, take(bytes, sizeof word).data(), sizeof word);
  return word;
}

// Entries for workloads whose names do not start with `prefix` are not parsed, and come out as `false`.
json parse_index(std::string_view text, std::string_view prefix) {
  if (text.size() > kMaxIndexBytes) throw std::runtime_error("its index exceeds 64 MiB");
  // This is a pass of its own, since the parser's callback form is quadratic in a list's length.
  const std::string wanted = '"' + std::string(prefix);
  std::string kept;
  size_t copied = 0;
  size_t item_at = 0;
  int depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') {
      for (++i; i < text.size() && text[i] != '"'; ++i) i += text[i] == '\\' ? 1 : 0;
    } else if (c == '[' || c == '{') {
      if (++depth > kMaxDepth) throw std::runtime_error("its index is nested too deeply");
      if (depth == kItemDepth) item_at = i;
    } else if ((c == ']' || c == '}') && depth-- == kItemDepth && !prefix.empty() && item_at >= copied) {
      const auto mentions = [&](std::string_view word) {
        return memmem(&text[item_at], i - item_at, word.data(), word.size()) != nullptr;
      };
      if (!mentions("\"gpu\"") || mentions(wanted)) continue;
      kept.append(text.substr(copied, item_at - copied)).append("false");
      copied = i + 1;
    }
  }
  return json::parse(kept.append(text.substr(copied)));
}

Entry decode_entry(const json& stored, const BlobReader& read) {
  std::string name = stored.at("workload");
  if (name.ends_with(kLean)) name.resize(name.size() - kLean.size());
  json line = stored.value("hooks", json::object());
  line["workload"] = name;
  const std::optional<Workload> workload = known_workload(line.size() > 1 ? line.dump() : name);
  Entry entry{.workload = workload.value_or(kUnknownWorkload),
              .gpu = stored.at("gpu").get<GpuModel>(),
              .evidence = decode_evidence(stored.at("evidence"))};
  if (!workload) {
    entry.unknown = "this kind of workload";
    entry.unknown_name = name;
    return entry;
  }
  const bool unfused = stored.contains("pointwise");
  if (const json& program = stored.at(unfused ? "pointwise" : "program"); !program.is_null()) {
    entry.unknown = unknown_in_program(program);
    if (entry.unknown.empty())
      (unfused ? entry.pointwise : entry.program) = decode_program(program, *workload, read);
  }
  return entry;
}

void require_digest(std::string_view bytes, std::string_view expected) {
  if (digest(bytes) != expected) throw std::runtime_error("it was cut short or altered");
}

// Reading all of a large table to check it would take longer than the rest of a first plan.
bool index_is_sealed(std::string_view body) {
  if (body.size() < kMaxUnsealedBytes) return false;
  const uint32_t index_bytes = take_word(body);
  return body.ends_with(digest(body.substr(0, index_bytes)));
}

Entries decode_body(std::string_view body, const std::string& name, std::string_view prefix) {
  const std::string_view expected = take(body, kDigestLength);
  const bool sealed = !prefix.empty() && index_is_sealed(body);
  if (!sealed) require_digest(body, expected);
  const uint32_t index_bytes = take_word(body);
  const std::string_view text = take(body, index_bytes);
  if (!prefix.empty() && !memmem(text.data(), text.size(), prefix.data(), prefix.size())) return {};
  const json index = parse_index(text, prefix);
  std::vector<std::pair<std::string_view, Blob>> blobs;  // each is copied when first used
  for (const json& blob : index.at("blobs").get_ref<const json::array_t&>()) {
    blobs.emplace_back(take(body, bounded_field(blob, "bytes", 0, kMaxTableBytes)), nullptr);
  }
  if (!body.empty()) throw std::runtime_error("it has bytes past its last kernel");

  const BlobReader read = [&](const json& reference) {
    const int64_t number = bounded_field(reference, "blob", 0, std::ssize(blobs) - 1);
    auto& [bytes, blob] = blobs[number];
    if (!blob && sealed)
      require_digest(bytes, blobs.back().first.substr(number * kDigestLength, kDigestLength));
    if (!blob) blob = make_blob(std::string(bytes));
    return blob;
  };
  Entries entries;
  for (const json& entry : index.at("entries").get_ref<const json::array_t&>()) {
    if (prefix.empty() || !entry.is_boolean()) entries.emplace_back(decode_entry(entry, read)).origin = name;
  }
  return entries;
}

}  // namespace

std::string limits_mark(const std::string& card) {
  return std::string(kBeforeCard).append(card).append(kAfterCard);
}

void to_json(json& stored, const GpuModel& gpu) {
  stored = {{"name", gpu.name},
            {"architecture", gpu.architecture},
            {"multiprocessors", gpu.multiprocessors},
            {"l2_bytes", gpu.l2_bytes}};
}

void from_json(const json& stored, GpuModel& gpu) {
  gpu = {stored.at("name"), static_cast<int>(bounded_field(stored, "architecture", 10, 9999)),
         static_cast<int>(bounded_field(stored, "multiprocessors", 1, 1 << 20)),
         bounded_field(stored, "l2_bytes", 0, kMaxElements)};
}

std::string encode_table(const Entries& entries) {
  json index{{"blobs", json::array()}, {"entries", json::array()}};
  std::string blobs, seals;
  std::map<std::string_view, size_t> numbers;
  const BlobWriter write = [&](const Blob& blob) {
    const auto [found, added] = numbers.emplace(*blob, numbers.size());
    if (added) {
      index["blobs"].push_back({{"bytes", blob->size()}});
      blobs += *blob;
      seals += digest(*blob);
    }
    return json{{"blob", found->second}};
  };
  for (const Entry& entry : entries) {
    if (!entry.unknown.empty()) refuse(entry.name() + ": only a newer fftune knows " + entry.unknown);
    const std::string name = to_string(entry.workload).append(entry.evidence.lean() ? kLean : "");
    index["entries"].push_back({{"workload", name},
                                {"gpu", entry.gpu},
                                {"evidence", encode_evidence(entry.evidence)},
                                {"program", entry.program ? encode_program(*entry.program, write) : json()}});
    if (entry.workload.code) index["entries"].back()["hooks"] = json::parse(entry.workload.code.text());
    if (entry.pointwise) index["entries"].back()["pointwise"] = encode_program(*entry.pointwise, write);
  }
  const bool sealed = blobs.size() > kMaxUnsealedBytes;
  if (sealed) index["blobs"].push_back({{"bytes", seals.size() + kDigestLength}});
  const std::string text = index.dump(-1, ' ', false, json::error_handler_t::replace);
  if (sealed) blobs += seals + digest(text);
  if (text.size() > kMaxIndexBytes || kBodyAt + 4 + text.size() + blobs.size() > kMaxTableBytes) {
    refuse("the table would exceed 1 GiB, or its index 64 MiB; export fewer GPUs or workloads at a time");
  }
  const std::string body = encode_word(text.size()) + text + blobs;
  const uint32_t version = std::ranges::all_of(entries, suits_version_1) ? 1 : kTableVersion;
  return std::string(kMagic) + encode_word(version) + digest(body) + body;
}

Entries decode_table(std::string_view bytes, const std::string& name, std::string_view prefix) {
  if (!bytes.starts_with(kMagic)) {
    throw Failure(FFTUNE_ERROR_FILE, name + ": not a plan table; `fftune export` writes one");
  }
  uint32_t version = 0;
  try {
    take(bytes, kMagic.size());
    version = take_word(bytes);
    if (version == 0) throw std::runtime_error("its format version is 0");
    if (version <= kTableVersion) return decode_body(bytes, name, prefix);
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    throw Failure(FFTUNE_ERROR_FILE,
                  name + ": the table is damaged (" + error.what() + "); copy or export it again");
  }
  throw Failure(FFTUNE_ERROR_NEWER_FORMAT, name + ": the table has format version " +
                                               std::to_string(version) + " and this fftune reads up to " +
                                               std::to_string(kTableVersion) + "; upgrade fftune");
}

Entries read_table(const std::filesystem::path& path) {
  return decode_table(read_file(path, kMaxTableBytes), path.string());
}

}  // namespace fftune
