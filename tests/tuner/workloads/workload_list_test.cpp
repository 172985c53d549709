#include "tuner/workloads/workload_list.hpp"

#include <gmock/gmock.h>

#include <random>

#include "runtime/support/files.hpp"
#include "support/messages.hpp"
#include "support/scratch.hpp"

namespace fftune {
namespace {

using testing::HasSubstr;
using Strings = std::vector<std::string>;

Strings names(const Strings& arguments) {
  Strings list;
  for (const Workload& workload : resolve_workloads(arguments)) list.push_back(to_string(workload));
  return list;
}

Strings names_in(const std::string& content) {
  const Scratch scratch;
  write_atomically(scratch / "grids", content);
  return names({scratch / "grids"});
}

std::string json_line(const std::string& definition, const std::string& axes) {
  return R"({"definition": ")" + definition + R"(", "workload": {"axes": {)" + axes +
         "}}, \"solution\": null}\n";
}

TEST(Workloads, SuitesHaveTheirSizesAndStandardIsTheDefault) {
  EXPECT_EQ(names({}), names({"Standard"}));
  EXPECT_EQ(names({}).size(), 32);
  EXPECT_EQ(names({"field"}).size(), 56);
  EXPECT_THAT(names({"field"}), testing::Contains("c2r-f64-64x256"));
  EXPECT_EQ(names({"complex"}).size(), 16);
  EXPECT_EQ(names({"batched"}).size(), 16);
  EXPECT_EQ(names({"batched"}).back(), "c2c-f32-1024x1024-b16");
}

TEST(Workloads, OrderIsKeptAndRepeatsAreDropped) {
  EXPECT_EQ(names({"C2R-Double-8×6", "8x6", "ic2c-fp32-1x1x5-b1-inplace"}),
            (Strings{"c2r-f64-8x6", "r2c-f32-8x6", "r2c-f64-8x6", "c2r-f32-8x6", "ic2c-f32-5-inplace"}));
}

TEST(Workloads, ABadArgumentIsBlamedOnWhatItResembles) {
  EXPECT_THAT(thrown_by([] { names({"standrad"}); }).message, HasSubstr("standard, field, complex"));
  EXPECT_THAT(thrown_by([] { names({"absent.csv"}); }).message, HasSubstr("absent.csv: No such file"));
  EXPECT_THAT(thrown_by([] { names({"r2c-f16-8"}); }).message, HasSubstr("use f32 or f64"));
  EXPECT_THAT(thrown_by([] { names({"0x8"}); }).message, HasSubstr("ny is 0"));
  EXPECT_EQ(thrown_by([] { names({""}); }).status, FFTUNE_ERROR_ARGUMENT);
}

TEST(WorkloadFile, EveryWayOfSavingTheListGivesTheSameList) {
  const std::string header = "kind,precision,nz,ny,nx,batch";
  const Strings files{
      "r2c-f32-10x20x30\nc2r-f64-8x6-b3",
      ("\ufeffMy 3D grids\r\n\r\n# a comment, with \"commas\r\n R2C\u2013FP32-10 × 20 × 30\t# why\r\n"
       "c2r-double-1X8X6-B3\u00a0\r\nr2c-f32-10x20x30\r\n"),
      "workload;\r\"r2c-f32-10x20x30\";\r;\rc2r-f64-8x6-b3;\r",
      header + "\nr2c,f32,10,20,30\nc2r,f64,1,8,6,3 # three, at once\n",
      ("sep=;\nGrids for 10x20 runs;;\n;;\n;Batch; NX ;NY;NZ;Kind;Precision\n;;30;20;10;R2C;Float32\n"
       ";3,0;6;8;1; c2r ;DOUBLE;\n"),
      ("note\tkind\tprecision\tnz\tny\tnx\tbatch\n\"two\nlines\"\tr2c\tsingle\t10\t20\t30\t\n"
       "only a note\nrun #2\tc2r\tfp64\t1\t8\t6.00e+00\t3.0\n"),
      header + "\n\"r2c\", \"f32\",\"10\",20,30,1\n\ufeffnx,ny,nz,batch,kind,precision\n6,8,1,3,c2r,f64\n",
      json_line("fft3d_r2c_halfspec_f32", R"("nz": 10, "ny": 20, "nx": 30, "nf": 16)") + "\r\n" +
          json_line("fft2d_c2r_f64", R"("nx": 6.0, "ny": 8, "batch": 3)"),
  };
  for (const std::string& file : files) {
    EXPECT_EQ(names_in(file), (Strings{"r2c-f32-10x20x30", "c2r-f64-8x6-b3"})) << file;
  }
}

TEST(WorkloadFile, ErrorsNameTheLineAndTheCause) {
  const std::string header = "kind,precision,nz,ny,nx\n";
  std::string too_many;
  for (int n = 1; n <= 10'001; ++n) too_many += "r2c-f32-" + std::to_string(n) + "\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"\r\n" + header + "\r\nr2c,f32,8,8,0\n", "grids:4: nx is 0"},
      {header + "r2c,f32,-8,8,8", "grids:2: nz is -8"},
      {header + "r2c,f32,8,,8", "grids:2: ny is empty"},
      {header + "r2c,f32,8,8,1.000", "grids:2: nx is '1.000'"},
      {header + "r2c,f32,8,8,1,024", "grids:2: the row has 6 cells"},
      {header + "r2c,f32,8,8,99999999999999999999", "grids:2: nx is '99999999999999999999'"},
      {header + "r2c,f32,4000000,4000000,4000000", "grids:2: the shape times the batch exceeds"},
      {header + "#REF!,f32,8,8,8", "grids:2: kind is '#ref!'"},
      {"kind,precision,nz,ny,nx,batch\nr2c,f32,8,8,8,#N/A", "grids:2: batch is '#n/a'"},
      {header + "r2c,f32,8,8,nan", "grids:2: nx is 'nan'"},
      {header + "r2r,f32,8,8,8", "grids:2: kind is 'r2r'"},
      {header + "r2c,half,8,8,8", "grids:2: precision is 'half'"},
      {header + "\"r2c,f32,8,8,8\n", "grids:2: a quotation mark is never closed"},
      {"kind,precision,ny,nx\n", "grids:1: the header has no column nz"},
      {"kind,precision,nz,ny,nx,nx\n", "grids:1: two columns are named nx"},
      {"kind,precision,nz,ny,nx,batch size\n", "grids:1: the column 'batch size'"},
      {"c2r,f32,8,8,8\n" + header, "grids:1: several cells and no header"},
      {"96,96,144\n", "grids:1: several cells and no header"},
      {"rc2-f32-8\nr2c-f32-8\n", "grids:1: workload 'rc2-f32-8'"},
      {"r2c_f32_8x8\nr2c-f32-8\n", "grids:1: workload"},
      {"r2c-f32-8\nand the rest\n", "grids:2: workload"},
      {"r2c-f32-8\xd7"
       "8",
       "save files as UTF-8"},
      {std::string("\xff\xfer\0"
                   "2\0c\0",
                   8),
       "UTF-16"},
      {"# nothing\n", "holds no workload"},
      {json_line("gemm_f32", R"("nx": 8)"), "grids:1: the definition is 'gemm_f32'"},
      {json_line("r2c_f32", R"("nx": 8, "nf": 8)"), "nf is 8 and nx implies 5"},
      {json_line("r2c_f32", R"("nx": 8, "nw": 2)"), "an axis is 'nw'"},
      {json_line("r2c_f32", R"("nx": 8.5)"), "nx is '8.5'"},
      {json_line("r2c_f32", R"("nx": 1e30)"), "nx is '1e+30'"},
      {"[\n{}\n]", "grids:1: not a whole JSON object"},
      {"{\"a\":" + std::string(5000, '['), "limit of 16 levels"},
      {std::string(70'000, 'a'), "limit of 64 KiB"},
      {std::string(9 << 20, '\n'), "limit of 8 MiB"},
      {too_many, "grids:10001: more than 10000"},
  };
  for (const auto& entry : cases) {
    const Thrown thrown = thrown_by([&] { names_in(entry.first); });
    EXPECT_THAT(thrown.message, HasSubstr(entry.second));
    EXPECT_NE(thrown.status, FFTUNE_OK) << entry.second;
  }
}

TEST(WorkloadFile, AMangledFileIsReadOrRefusedByName) {
  const Strings seeds{"kind,precision,nz,ny,nx\n\"r2c\",f32,8,8,8\n", "r2c-f32-8x8-b2 # a\n8x8\n",
                      json_line("r2c_f32", R"("nx": 8, "nf": 5)")};
  const std::string alphabet = "\",;#-x{}[]:08 \n\xc3";
  std::mt19937 random(3);
  for (int round = 0; round < 600; ++round) {
    std::string file = seeds[round % seeds.size()];
    for (int i = 0; i <= round % 4; ++i) file[random() % file.size()] = alphabet[random() % alphabet.size()];
    const Thrown thrown = thrown_by([&] { EXPECT_FALSE(names_in(file).empty()); });
    if (thrown.message == Thrown().message) continue;
    EXPECT_THAT(thrown.message, HasSubstr("/grids:")) << file;
    EXPECT_EQ(thrown.status, FFTUNE_ERROR_ARGUMENT) << file;
  }
}

}  // namespace
}  // namespace fftune
