#include "tuner/workloads/workload_list.hpp"

#include <gmock/gmock.h>

#include <random>
#include <sstream>

#include "runtime/support/files.hpp"
#include "support/messages.hpp"
#include "support/scratch.hpp"

namespace fftune {
namespace {

using testing::HasSubstr;
using Strings = std::vector<std::string>;

struct Read {
  Strings names;
  std::string note;
};

Read resolve(const Strings& arguments) {
  Read read;
  std::ostringstream log;
  for (const Workload& workload : resolve_workloads(arguments, log))
    read.names.push_back(to_string(workload));
  read.note = log.str();
  return read;
}

Read read_list(const std::string& content) {
  const Scratch scratch;
  write_atomically(scratch / "grids", content);
  return resolve({scratch / "grids"});
}

Strings names(const Strings& arguments) { return resolve(arguments).names; }
Strings names_in(const std::string& content) { return read_list(content).names; }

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
  EXPECT_EQ(names({"filters"}).size(), 24);
  EXPECT_EQ(names({"kept"}).size(), 14);
  EXPECT_EQ(names({"walls"}).size(), 12);
  EXPECT_EQ(names({"awkward"}).size(), 16);
  EXPECT_EQ(names({"awkward"}).back(), "c2c-f32-256x256-b129-in1x33024x129");
}

TEST(WorkloadFile, TakesFiltersAndStridesByName) {
  const Strings listed{"filter-f32-8x8-from4x4-real", "c2c-f64-8-b2-in1x2"};
  EXPECT_EQ(names_in("Filter\nFilter-Float-8×8-from4×4-real\nc2c-f64-8-b2-in1x2\n"), listed);
  EXPECT_EQ(names_in("name,batch\nfilter-f32-8x8-from4x4-real,1\nc2c-f64-8-b2-in1x2,2\n"), listed);
  EXPECT_EQ(names_in(json_line("r2c_filter_f32", R"("nx": 8)")), Strings{"r2c-f32-8"});
  for (const auto& [content, cause] : std::vector<std::pair<std::string, std::string>>{
           {"kind,precision,nx\nfilter,f32,8\n", "filters by name"},
           {"name,direction\nfilter-f32-8,forward\n", "both ways"},
           {"name,batch\nc2c-f32-8-in16x1,3\n", "add -b3"}}) {
    const std::string file = content;
    EXPECT_THAT(thrown_by([&] { names_in(file); }).message, HasSubstr(cause));
  }
}

TEST(WorkloadFile, TakesCosinesAndSinesByName) {
  EXPECT_EQ(names_in("Name;Batch\nR2R-Double-8 × 6-DCT2 × DST3;2\n"), Strings{"r2r-f64-8x6-dct2xdst3-b2"});
  EXPECT_THAT(thrown_by([] { names_in("kind,precision,nx\nr2r,f32,8\n"); }).message, HasSubstr("list r2r"));
  EXPECT_THAT(thrown_by([] { names_in("name,direction\nr2r-f32-8-dct2,inverse\n"); }).message,
              HasSubstr("inverse types"));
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

TEST(WorkloadFile, OrdinaryListsAreReadWithoutANote) {
  const std::vector<std::pair<std::string, Strings>> cases{
      {"# a comment\nr2c-f32-8 # another\n", {"r2c-f32-8"}},
      {"8\n16\n", names({"8", "16"})},
      {"Complex\nr2c-f32-8\nbatched\n", names({"complex", "r2c-f32-8", "batched"})},
      {"kind,precision,nz,ny,nx,howmany\nc2c,f32,1,1,1024,4096\n,,,\n", {"c2c-f32-1024-b4096"}},
      {"kind;precision;n_y;nx;Batch size\nr2c;f32;6;8;2\n", {"r2c-f32-6x8-b2"}},
      {"kind,precision,nx,direction\nc2c,f32,8,Inverse\nc2c,f32,8,forward\nc2r,f32,8,backward\nr2c,f32,8,\n",
       {"ic2c-f32-8", "c2c-f32-8", "c2r-f32-8", "r2c-f32-8"}},
      {"name,batch\nr2c-double-8-inplace,3\nc2c-f32-8-b2,\n", {"r2c-f64-8-b3-inplace", "c2c-f32-8-b2"}},
      {"r2c-f32-6\nkind,precision,nx\n“r2c”,“f32”,8\n", {"r2c-f32-6", "r2c-f32-8"}},
      {json_line("ifft1d_c2c_f32", R"("nx": 8)") +
           json_line("fft2d_c2c_inverse_f64", R"("nz": 1, "ny": 6, "nx": 8)"),
       {"ic2c-f32-8", "ic2c-f64-6x8"}},
  };
  for (const auto& [file, expected] : cases) {
    const Read read = read_list(file);
    EXPECT_EQ(read.names, expected) << file;
    EXPECT_EQ(read.note, "") << file;
  }
}

TEST(WorkloadFile, WhatIsPassedOverIsNamed) {
  const std::string csv = "kind,precision,nx\nr2c,f32,8\n";
  const std::string noted = "id,kind,precision,nx\n2,r2c,f32,8\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"96 x 96 x 144 (water)\nr2c-f32-8\n", "line 1: skipped '96 x 96 x 144 (water)' as a title"},
      {"2026\n" + csv, "line 1: skipped '2026' as a title"},
      {"Name;Ada\nDate;2026-03-01\n\nv2\n" + csv, "line 2: skipped 'date;2026-03-01' as a title"},
      {"2026\n" + json_line("r2c_f32", R"("nx": 8)"), "line 1: skipped '2026' as a title"},
      {noted, "line 1: ignored the column 'id'"},
      {noted + "#1,c2r,f32,8\n", "line 3: skipped '#1,c2r,f32,8' as a comment"},
      {noted + "//host/a,c2r,f32,8\n", "line 3: skipped '//host/a,c2r,f32,8' as a comment"},
      {noted + "c2r-f32-8\n", "line 3: skipped 'c2r-f32-8', which holds only notes"},
      {noted + "\"3,c2r,f32,8\n4\",r2c,f32,8\n", "line 3: a quotation mark joins the next line"},
      {noted + "\"the “big” one, again\",r2c,f32,8\n“small, this”,r2c,f32,8\nname,r2c,f32,8\n",
       "column 'id'"},
      {"kind,precision,nx,batch\nr2c,f32,8,#4\n", "line 2: ignored the comment in 'r2c,f32,8,#4'"},
      {"#,kind,precision,nx\n1,r2c,f32,8\n", "line 2: ignored column 1, which has no title"},
      {"kind,precision,nz,ny,nx\nr2c,f32,,1,8\n", "line 2: an empty axis counts as 1, which gives r2c-f32-8"},
      {"name,kind,precision,nx\nwater,r2c,f32,8\n", "line 1: ignored the column 'name'"},
      {"Name;Workload\nwater;R2C-fp32-8\n", "line 1: ignored the column 'name'"},
      {json_line("fft1d_r2c_ortho_f32", R"("nx": 8)"), "line 1: ignored 'ortho' in the definition"},
      {R"({"definition": "r2c_f32", "workload": {"batch": "“4”", "axes": {"nx": 8}}})",
       "ignored the key 'batch'"},
  };
  for (const auto& [file, remark] : cases) {
    const Read read = read_list(file);
    EXPECT_EQ(read.names, Strings{"r2c-f32-8"}) << file;
    EXPECT_THAT(read.note, testing::AllOf(HasSubstr("/grids\n"), HasSubstr(remark))) << file;
  }
  EXPECT_THAT(read_list("2026\n8x8\n").note, HasSubstr("line 1: took 2026 for a 1D shape"));
}

TEST(WorkloadFile, ANoteHasABoundedLength) {
  std::string file;
  for (int n = 0; n < 500; ++n) file += "title number " + std::to_string(n) + "\n";
  const std::string note = read_list(file + "8x8\n").note;
  EXPECT_EQ(std::ranges::count(note, '\n'), 102);
  EXPECT_THAT(note, HasSubstr("line 101: more follows"));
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
      {"kind,precision,nz,nx\n", "grids:1: the header has no column ny"},
      {"kind,precision,nx,direction\nr2c,f32,8,inverse",
       "grids:2: the direction is inverse, which r2c is not"},
      {"kind,precision,nx,direction\nc2c,f32,8,1", "grids:2: direction is '1'"},
      {"workload,batch\nr2c-f32-8-b2,3", "grids:2: batch is 3 and the name is r2c-f32-8-b2"},
      {"workload,note\nr2c-f32-8-q,a", "grids:2: workload 'r2c-f32-8-q'"},
      {"96 x 96 (water)\n", "line 1: skipped '96 x 96 (water)' as a title"},
      {json_line("fft3d_r2c_f32", R"("nx": 8, "batch": 4)"),
       "grids:1: the definition is 3D and the axes lack ny"},
      {json_line("fft1d_r2c_f32", R"("nx": 8, "ny": 4)"),
       "the definition is 1D and the axes make r2c-f32-4x8"},
      {"kind,precision,nz,ny,nx,nx\n", "grids:1: two columns are named nx"},
      {"kind,precision,nz,ny,nx,in place\n", "grids:1: the column 'in place'"},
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
