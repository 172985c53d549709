#include <gmock/gmock.h>

#include "runtime/sample_table.hpp"
#include "runtime/support/files.hpp"
#include "runtime/table/lookup.hpp"
#include "runtime/table/table_search.hpp"
#include "support/messages.hpp"
#include "support/scratch.hpp"
#include "version1.h"

namespace fftune {
namespace {

using testing::HasSubstr;

std::string sample_bytes() { return encode_table(sample_table::entries()); }

Thrown refusal_of(const std::string& bytes) {
  return thrown_by([&] { decode_table(bytes, "t.fftune"); });
}

std::string with_edited_index(const std::string& from, const std::string& to) {
  std::string index = sample_table::index_of(sample_bytes());
  return sample_table::with_index(sample_bytes(), index.replace(index.find(from), from.size(), to));
}

TEST(TableFormat, RoundTripGivesTheSameBytes) {
  EXPECT_EQ(encode_table(decode_table(sample_bytes(), "")), sample_bytes());
  EXPECT_TRUE(decode_table(encode_table({}), "").empty());
}

TEST(TableFormat, Version1StaysReadable) {
  const Entries entries = decode_table({reinterpret_cast<const char*>(version1), version1_size}, "");
  ASSERT_EQ(encode_table(entries), sample_bytes());
  EXPECT_EQ(entries[0].gpu, sample_table::kGpu);
  EXPECT_EQ(entries[0].evidence.cufft_us, 3.25);
  EXPECT_FALSE(entries[1].program);
  const Variant& variant = entries[0].program->variants.at(0);
  EXPECT_EQ(variant.alignments, (std::vector{16, 8}));
  const Step& step = variant.steps.at(0);
  EXPECT_EQ(*step.code, "first cubin");
  EXPECT_EQ(*step.constants, std::string("\0\1\2", 3));
  EXPECT_EQ(step.grid.blocks(3), 24);
  EXPECT_EQ(std::tuple(step.threads, step.shared_bytes, step.carveout), std::tuple(128, 4096, 50));
  EXPECT_EQ(step.arguments.at(1), (Argument{Role::workspace, 8}));
  EXPECT_TRUE(variant.steps.at(1).dependent);
}

TEST(TableFormat, SharedCubinIsStoredOnce) {
  const std::string bytes =
      encode_table({sample_table::entry("r2c-f32-8"), sample_table::entry("r2c-f32-9")});
  ASSERT_THAT(bytes, HasSubstr("first cubin"));
  EXPECT_EQ(bytes.find("first cubin"), bytes.rfind("first cubin"));
}

TEST(TableFormat, EveryTruncationAndEveryAlteredByteIsRefused) {
  const std::string bytes = sample_bytes();
  for (size_t at = 0; at < bytes.size(); ++at) {
    EXPECT_EQ(refusal_of(bytes.substr(0, at)).status, FFTUNE_ERROR_FILE) << at;
    std::string altered = bytes;
    altered[at] ^= 1;
    EXPECT_NE(refusal_of(altered).status, FFTUNE_OK) << at;
  }
  EXPECT_THAT(refusal_of(bytes + "x").message, HasSubstr("t.fftune: the table is damaged"));
}

TEST(TableFormat, NewerVersionAsksForAnUpgrade) {
  std::string bytes = sample_bytes();
  bytes[8] = kTableVersion + 1;
  EXPECT_EQ(refusal_of(bytes).status, FFTUNE_ERROR_NEWER_FORMAT);
  EXPECT_THAT(refusal_of(bytes).message, HasSubstr("upgrade"));
}

TEST(TableFormat, WhatIsUnknownCostsOnlyItsEntryAndIsAMissWithAReason) {
  for (const auto& [from, to, reason] : {std::tuple(R"("launch")", R"("launch","teleport")", "'teleport'"),
                                         {R"("role":0)", R"("role":99)", "the argument role 99"},
                                         {"r2c-f32-8x8x8", "dct-f16-8x8x8", "dct-f16-8x8x8"}}) {
    const Entries entries = decode_table(with_edited_index(from, to), "");
    const auto find = [&](const char* name) {
      return look_up(entries, parse_workload(name), sample_table::kGpu, 48 << 10, false);
    };
    EXPECT_THAT(find("r2c-f32-8x8x8").matches, testing::IsEmpty());
    EXPECT_THAT(find("r2c-f32-8x8x8").misses,
                testing::Contains(AllOf(HasSubstr(reason), HasSubstr("newer"))));
    EXPECT_EQ(find("c2r-f64-6x10-b3-inplace").matches.size(), 1U);
    EXPECT_THAT(thrown_by([&] { encode_table(entries); }).message, HasSubstr("only a newer fftune"));
  }
}

TEST(TableFormat, AChunkedStepIsAFeatureThatMakesVersion2) {
  Entry entry = sample_table::entry("r2c-f32-8");
  entry.program->variants[0].steps[0].chunks = {5, 2};
  const std::string bytes = encode_table({entry});
  EXPECT_EQ(bytes[8], 2);
  EXPECT_THAT(bytes, HasSubstr(R"("features":["launch","chunks"])"));
  const Chunks read = decode_table(bytes, "").at(0).program->variants[0].steps[0].chunks;
  EXPECT_EQ(std::tuple(read.rounds(11), read.launched(11), read.in_flight(11)), std::tuple(4, 5, 10));
}

TEST(TableFormat, AClusterIsAFeatureThatMakesVersion2) {
  Entry entry = sample_table::entry("r2c-f32-8");
  entry.program->variants[0].steps[0].cluster = 12;
  const std::string bytes = encode_table({entry});
  EXPECT_EQ(bytes[8], 2);
  EXPECT_THAT(bytes, HasSubstr(R"("features":["launch","clusters"])"));
  EXPECT_EQ(decode_table(bytes, "").at(0).program->variants[0].steps[0].cluster, 12);
}

TEST(TableFormat, ALeanEntryHasANameAndVersionThatOlderReleasesPassOver) {
  for (Entry entry : sample_table::entries()) {
    entry.evidence.workspace_limit = 1 << 22;
    const std::string bytes = encode_table({entry});
    EXPECT_EQ(bytes[8], 2);
    EXPECT_THAT(bytes, HasSubstr(R"("workload":")" + entry.name() + R"(-lean")"));
    EXPECT_FALSE(known_workload(entry.name() + "-lean"));
    const Entry read = decode_table(bytes, "", entry.name()).at(0);
    EXPECT_EQ(read.workload, entry.workload);
    EXPECT_EQ(read.evidence.workspace_limit, 1 << 22);
    EXPECT_EQ(read.program.has_value(), entry.program.has_value());
  }
}

TEST(TableFormat, EvidenceMayGainAndLackFields) {
  const Entries entries = decode_table(with_edited_index(R"("cufft_us":3.25)", R"("watts":[700])"), "");
  EXPECT_EQ(entries.at(0).evidence.cufft_us, 0);
  EXPECT_EQ(entries.at(0).evidence.time_us, 1.5);
}

TEST(TableFormat, WhatTheFirstReleaseUnderstandsKeepsItsBytes) {
  EXPECT_EQ(sample_bytes(), std::string(reinterpret_cast<const char*>(version1), version1_size));
}

TEST(TableFormat, BadIndexIsRefusedDespiteItsDigest) {
  EXPECT_THAT(refusal_of(with_edited_index(R"("threads":128)", R"("threads":0)")).message,
              HasSubstr("threads"));
  EXPECT_THAT(refusal_of(with_edited_index(R"("blob":0)", R"("blob":9)")).message, HasSubstr("blob"));
  EXPECT_THAT(refusal_of(with_edited_index("[", std::string(100000, '['))).message, HasSubstr("too deeply"));
}

TEST(TableFile, UnreadableOrHugeFileIsRefused) {
  const Scratch scratch;
  EXPECT_THAT(thrown_by([&] { read_table(scratch / "absent"); }).message, HasSubstr("absent: No such file"));
  EXPECT_EQ(thrown_by([&] { read_table(scratch.path()); }).status, FFTUNE_ERROR_FILE);
  write_atomically(scratch / "huge", "");
  std::filesystem::resize_file(scratch / "huge", kMaxTableBytes + 1);
  EXPECT_THAT(thrown_by([&] { read_table(scratch / "huge"); }).message, HasSubstr("limit of 1024 MiB"));
}

TEST(TableSearch, ReadsFilesAndFoldersInOrder) {
  const Scratch scratch;
  std::filesystem::create_directory(scratch / "folder");
  for (const auto& [name, workload] : {std::pair("one", "r2c-f32-1"),
                                       {"folder/b.fftune", "r2c-f32-3"},
                                       {"folder/a.fftune", "r2c-f32-2"},
                                       {"folder/a.txt", "r2c-f32-4"}}) {
    write_atomically(scratch / name, encode_table({sample_table::entry(workload)}));
  }
  std::vector<int64_t> lengths;
  for (const Entry& entry :
       read_search_path((scratch / "one").string() + "::" + (scratch / "folder").string()).entries) {
    lengths.push_back(entry.workload.nx);
  }
  EXPECT_THAT(lengths, testing::ElementsAre(1, 2, 3));
  EXPECT_EQ(thrown_by([&] { read_search_path((scratch / "absent").string()); }).status, FFTUNE_ERROR_FILE);
}

TEST(TableSearch, BadTableIsSkippedInAFolderAndAnErrorWhereNamed) {
  const Scratch scratch;
  write_atomically(scratch / "a.fftune", "rubbish");
  write_atomically(scratch / "b.fftune", encode_table(sample_table::entries()));
  const Found found = read_search_path(scratch.path().string());
  EXPECT_EQ(found.entries.size(), 2U);
  EXPECT_THAT(found.skipped, testing::ElementsAre(HasSubstr("a.fftune: not a plan table")));
  EXPECT_EQ(thrown_by([&] { read_search_path((scratch / "a.fftune").string()); }).status, FFTUNE_ERROR_FILE);
}

TEST(TableFormat, ExcerptHasTheEntriesOfOneShapeWholeAndStillNoticesDamage) {
  Entries entries{sample_table::entry("c2r-f32-8"), sample_table::entry("r2c-f32-8-b3"),
                  sample_table::entry("r2c-f64-8"), sample_table::entry("r2c-f32-8")};
  entries[0].evidence.note = R"(}"{\)";
  entries[1].evidence.on_demand = true;
  entries[1].evidence.bare_cufft_us = 2.5;
  std::string bytes = encode_table(entries);
  const Entries excerpt = decode_table(bytes, "table", "r2c-f32-8");
  EXPECT_EQ(encode_table(excerpt), encode_table({entries[1], entries[3]}));
  EXPECT_EQ(excerpt.at(0).evidence.bare_cufft_us, 2.5);
  bytes.back() ^= 1;
  EXPECT_EQ(thrown_by([&] { decode_table(bytes, "table", "r2c-f32-8"); }).status, FFTUNE_ERROR_FILE);
}

TEST(TableFormat, ExcerptOfALargeTableChecksItsIndexAndItsOwnKernelsOnly) {
  Entries entries{sample_table::entry("c2r-f32-8"), sample_table::entry("r2c-f32-8")};
  entries[0].program->variants[0].steps[0].code = make_blob("far" + std::string(2 << 20, '.'));
  entries[1].program->variants[0].steps[0].code = make_blob("near");
  const std::string whole = encode_table(entries);
  EXPECT_EQ(whole[8], 1);
  const auto status_with_damage = [&](std::string_view to, std::string_view prefix) {
    std::string bytes = whole;
    bytes.at(bytes.find(to) + to.size() - 1) ^= 1;
    return thrown_by([&] { decode_table(bytes, "table", prefix); }).status;
  };
  EXPECT_EQ(status_with_damage("far.", "r2c-f32-8"), FFTUNE_OK);
  EXPECT_EQ(status_with_damage("far.", ""), FFTUNE_ERROR_FILE);
  EXPECT_EQ(status_with_damage("near", "r2c-f32-8"), FFTUNE_ERROR_FILE);
  EXPECT_EQ(status_with_damage(R"("threads":128)", "r2c-f32-8"), FFTUNE_ERROR_FILE);
}

}  // namespace
}  // namespace fftune
