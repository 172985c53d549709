#include <gmock/gmock.h>

#include <cstring>
#include <random>
#include <thread>

#include "fftune/fftune.hpp"
#include "runtime/fallback/cufft_plan.hpp"
#include "runtime/support/cuda.hpp"
#include "runtime/table/table.hpp"
#include "support/fftw_oracle.hpp"
#include "support/gpu.hpp"
#include "support/random_workloads.hpp"

namespace fftune {
namespace {

// GPU memory at some offset from an aligned address, between margins. It starts as all NaN.
class FencedBuffer {
 public:
  FencedBuffer(size_t bytes, size_t offset)
      : bytes_(bytes), start_(kMargin + offset), memory_(allocate_on_device(start_ + bytes + kMargin)) {
    check(cudaMemset(memory_.get(), 0xFF, start_ + bytes + kMargin), "fill a buffer");
  }

  char* get() const { return memory_.get() + start_; }

  std::string read() const {
    std::string all(start_ + bytes_ + kMargin, 0);
    check(cudaMemcpy(all.data(), memory_.get(), all.size(), cudaMemcpyDeviceToHost), "read a buffer");
    EXPECT_TRUE(all.substr(0, start_) + all.substr(start_ + bytes_) == std::string(start_ + kMargin, '\xFF'))
        << "a margin was written";
    return all.substr(start_, bytes_);
  }

 private:
  static constexpr size_t kMargin = 256;
  size_t bytes_;
  size_t start_;
  DeviceMemory memory_;
};

// One call's buffers, with a random input. Offsets count scalars.
class Problem {
 public:
  Problem(const Plan& plan, const std::string& name, int in_offset = 0, int out_offset = 0)
      : plan_(plan),
        workload_(parse_workload(name)),
        in_(workload_.bytes(workload_.input()), in_offset * scalar_bytes(workload_.precision)),
        out_(workload_.bytes(workload_.output()), out_offset * scalar_bytes(workload_.precision)),
        workspace_(plan.workspace_size(), 3),
        factors_(workload_.bytes(workload_.factors()),
                 (in_offset ^ out_offset) * scalar_bytes(workload_.precision)) {
    draw_input();
  }

  void draw_input() {
    input_ = draw(workload_.input(), in_);
    table_ = draw(workload_.factors(), factors_, 2);
  }

  void enqueue(cudaStream_t stream) const {
    if (workload_.is_filter()) {
      plan_.execute_filter(in_.get(), factors_.get(), output().get(), workspace_.get(),
                           plan_.workspace_size(), stream);
    } else {
      plan_.execute(in_.get(), output().get(), workspace_.get(), plan_.workspace_size(), stream);
    }
  }

  void expect_contract(double scale = 1) const {
    check(cudaDeviceSynchronize(), "run the transform");
    workspace_.read();
    EXPECT_TRUE(workload_.inplace || in_.read() == input_.bytes) << "the input was written";
    EXPECT_TRUE(factors_.read() == table_.bytes) << "the factors were written";
    const std::vector<double> expected = transform_with_fftw(workload_, input_.values, table_.values);
    std::string result = output().read();
    const Rows rows = workload_.output();
    double difference = 0;
    double norm = 0;
    for (int64_t index = 0; index < rows.scalars(); ++index) {
      const int64_t i = rows.offset(index);
      const double value = is_single() ? reinterpret_cast<const float*>(result.data())[i]
                                       : reinterpret_cast<const double*>(result.data())[i];
      difference += std::pow(value - scale * expected[i], 2);
      norm += std::pow(scale * expected[i], 2);
    }
    // A few values that are kept can be small by chance. The whole has at least this mean square.
    const auto inputs = static_cast<double>(workload_.with_batch(1)->input().scalars());
    if (workload_.discards())
      norm = std::max(norm, scale * scale * inputs / 6 * static_cast<double>(rows.scalars()));
    EXPECT_LT(std::sqrt(difference / norm), is_single() ? 1e-6 : 3e-15);

    const Rows written = workload_.inplace && workload_.inverse() ? workload_.input() : rows;
    const int size = scalar_bytes(workload_.precision);
    for (int64_t i = 0; i < written.scalars(); ++i)
      result.replace(written.offset(i) * size, size, size, '\xFF');
    EXPECT_EQ(result.find_first_not_of('\xFF'), std::string::npos) << "a gap was written";
  }

 private:
  struct Drawn {
    std::vector<double> values;
    std::string bytes;
  };

  // Gaps and padding are NaN.
  Drawn draw(const Rows& rows, const FencedBuffer& buffer, float mean = 0) const {
    static std::mt19937 random(1);
    const int size = scalar_bytes(workload_.precision);
    Drawn drawn{std::vector<double>(workload_.bytes(rows) / size),
                std::string(workload_.bytes(rows), '\xFF')};
    for (int64_t i = 0; i < rows.scalars(); ++i) {
      const float single = mean + std::uniform_real_distribution<float>(-1, 1)(random);
      const void* scalar = &(drawn.values[rows.offset(i)] = single);
      std::memcpy(&drawn.bytes[rows.offset(i) * size], is_single() ? &single : scalar, size);
    }
    check(cudaMemcpy(buffer.get(), drawn.bytes.data(), drawn.bytes.size(), cudaMemcpyHostToDevice),
          "write the input");
    check(cudaDeviceSynchronize(), "write the input");
    return drawn;
  }

  bool is_single() const { return workload_.precision == Precision::f32; }
  const FencedBuffer& output() const { return workload_.inplace ? in_ : out_; }

  const Plan& plan_;
  Workload workload_;
  FencedBuffer in_, out_, workspace_, factors_;
  Drawn input_, table_;
};

class GpuFallback : public testing::Test {
 protected:
  void SetUp() override { FFTUNE_REQUIRE_GPU(); }

  static Plan plan_for(const std::string& name, double scale = 1) {
    const std::string empty = encode_table({});
    return Plan::named(Table(empty.data(), empty.size()), name, {.scale = scale});
  }

  static void expect_contract(const std::string& name, double scale = 1, int offsets = 1) {
    SCOPED_TRACE(name);
    EXPECT_NO_THROW({
      const Plan plan = plan_for(name, scale);
      for (int pair = 0; pair < offsets * offsets; ++pair) {
        SCOPED_TRACE(testing::Message() << "offsets " << pair / offsets << " and " << pair % offsets);
        const Problem problem(plan, name, pair / offsets, pair % offsets);
        problem.enqueue(nullptr);
        problem.expect_contract(scale);
      }
    });
  }
};

TEST(FftwOracle, DropsImaginaryPartsOfTheDcAndNyquistColumns) {
  EXPECT_THAT(transform_with_fftw(parse_workload("c2r-f64-4"), {1, 9, 2, 3, 4, 9}),
              testing::ElementsAre(9, -9, 1, 3));
  EXPECT_THAT(transform_with_fftw(parse_workload("r2c-f64-4"), {9, -9, 1, 3}),
              testing::ElementsAre(4, 0, 8, 12, 16, 0));
}

TEST_F(GpuFallback, EveryKindAtEveryAlignmentScaledOrNotInPlaceOrNot) {
  for (const std::string kind : {"r2c", "c2r", "c2c", "ic2c"}) {
    for (const char* rest :
         {"-f32-6x10x12-b3", "-f64-5x4x9-b2", "-f32-4x7-b3-inplace", "-f64-3x4x8-inplace"}) {
      for (const double scale : {1.0, -0.25}) expect_contract(kind + rest, scale, 2);
    }
  }
}

TEST_F(GpuFallback, AxesOfLengthOneTwoAndThree) {
  for (const std::string kind : {"r2c-f32-", "c2r-f64-", "c2c-f32-"}) {
    for (const char* shape : {"1", "2", "3-b2", "1-b3-inplace", "4x1", "3x2x1-b2", "4x1x1", "4x1x6", "2x2x2",
                              "3x3x3", "2x3x1-inplace"}) {
      expect_contract(kind + shape, 1, 2);
    }
  }
}

// Rows that straddle the parts of the copy, more rows in a part than a block has threads, and a large copy.
TEST_F(GpuFallback, C2rProjectsRowsOfAnyLengthInEveryPartOfItsCopy) {
  for (const char* name : {"c2r-f32-40x33x2-b3", "c2r-f32-9x500x1", "c2r-f64-3x5x2500", "c2r-f32-21x30x45",
                           "c2r-f32-130x250x100"})
    expect_contract(name, -0.25, 2);
}

// A misaligned output makes cuFFT run in place, and the next call is out of place again. cuFFT 11.0.2 gets
// these lengths wrong if one plan does both.
TEST_F(GpuFallback, RealTransformsSurviveAChangeOfAlignment) {
  for (const char* name : {"c2r-f32-4x1250", "c2r-f64-4x3000", "r2c-f32-4x1250", "filter-f32-4x1250"})
    expect_contract(name, 1, 2);
}

TEST_F(GpuFallback, EveryCosineAndSineAtTheShortestLengths) {
  for (const std::string type : {"dct1", "dct2", "dct3", "dct4", "dst1", "dst2", "dst3", "dst4"}) {
    const std::string shortest = type == "dct1" ? "2" : "1";
    expect_contract("r2r-f32-" + shortest + "-" + type + "-b3");
    expect_contract("filter-f64-2x" + shortest + "x3-" + type + "x" + type + "xfft");
  }
}

// The parameter is the seed.
class GpuRandomFallback : public GpuFallback, public testing::WithParamInterface<int> {
 protected:
  void expect_contract_on(const std::function<Workload(const Workload&, std::mt19937_64&)>& vary,
                          int trials) {
    std::mt19937_64 random(GetParam());
    for (int trial = 0; trial < trials; ++trial) {
      Workload plain = random_transform(trial % 2 == 0 ? 6 : 24, random);
      if (trial % 4 == 3) plain.nx = int64_t{16} << random() % 5;  // for which cuFFT has kernels of their own
      expect_contract(to_string(vary(plain, random)), trial % 3 == 0 ? -0.25 : 1, 2);
    }
  }
};

TEST_P(GpuRandomFallback, Filters) { expect_contract_on(random_filter, 12); }
TEST_P(GpuRandomFallback, Layouts) { expect_contract_on(random_layout, 32); }
TEST_P(GpuRandomFallback, Windows) {
  expect_contract_on(
      [](const Workload& plain, std::mt19937_64& random) {
        return random_window(random() % 4 == 0 ? random_filter(plain, random) : plain, random);
      },
      16);
}
TEST_P(GpuRandomFallback, Walls) {
  expect_contract_on(
      [](const Workload& plain, std::mt19937_64& random) {
        const Workload walled =
            random() % 2 == 0 ? random_walls(plain, random, {2}) : random_walls(plain, random);
        if (random() % 3 == 0) return random_window(walled, random);
        return walled.is_filter() || random() % 2 == 0 ? walled : random_layout(walled, random);
      },
      16);
}
INSTANTIATE_TEST_SUITE_P(Seeds, GpuRandomFallback, testing::Range(0, 8));

// cuFFT 12.0 alone writes the sixteenth scalar of each row.
TEST_F(GpuFallback, C2rLeavesThePaddingOfOddRows) { expect_contract("c2r-f32-15x8x15-b5-out1920x128x16x1"); }

TEST_F(GpuFallback, EachExecuteRefusesTheOthersPlans) {
  const auto run = [](const char* name, bool as_filter) {
    const Plan plan = plan_for(name);
    return as_filter ? fftune_execute_filter(plan.get(), nullptr, nullptr, nullptr, nullptr, 0, nullptr)
                     : fftune_execute(plan.get(), nullptr, nullptr, nullptr, 0, nullptr);
  };
  EXPECT_EQ(run("filter-f32-8", false), FFTUNE_ERROR_ARGUMENT);
  EXPECT_THAT(fftune_last_error(), testing::HasSubstr("needs factors"));
  EXPECT_EQ(run("r2c-f32-8", true), FFTUNE_ERROR_ARGUMENT);
  EXPECT_THAT(fftune_last_error(), testing::HasSubstr("no filter"));
}

TEST_F(GpuFallback, AsksForOneStagingCopyBeyondCufftsWorkArea) {
  for (const char* name :
       {"c2c-f32-4096-b64", "r2c-f32-32x32x32", "c2r-f64-16x16x67", "r2c-f32-64x64-inplace"}) {
    const Workload workload = parse_workload(name);
    EXPECT_LE(plan_for(name).workspace_size(), CufftPlan(workload).workspace_bytes() +
                                                   workload.bytes(workload.spectrum()) + kWorkspaceAlignment)
        << name;
  }
}

// cuFFT alone is several percent off here.
TEST_F(GpuFallback, LargeSpectrumThatIsNotHermitian) {
  for (const char* name :
       {"c2r-f32-128x128x128", "filter-f32-128x128x128", "filter-f32-128x128x128-from64x64x64-real",
        "filter-f32-128x128x128-dst2xfftxfft", "filter-f32-128x128x128-fftxfftxdct2"})
    expect_contract(name);
}

TEST_F(GpuFallback, OnePlanServesManyThreadsAndStreams) {
  const std::string name = "c2r-f32-12x20x36";
  const Plan plan = plan_for(name);
  std::vector<Problem> problems;
  for (int i = 0; i < 4; ++i) problems.emplace_back(plan, name, i, i / 2);
  std::vector<std::jthread> threads;
  for (const Problem& problem : problems) {
    threads.emplace_back([&problem] {
      EXPECT_NO_THROW({
        problem.enqueue(nullptr);  // as the thread's first CUDA call
        check(cudaDeviceSynchronize(), "run the transform");
        const Stream stream = make_stream();
        for (int i = 0; i < 50; ++i) problem.enqueue(stream.get());
      });
    });
  }
  threads.clear();
  for (const Problem& problem : problems) problem.expect_contract();
}

TEST_F(GpuFallback, FirstCallIsCapturedAndReplaysOnNewInput) {
  for (const std::string name : {"r2c-f64-10x14x18", "c2r-f32-10x14x18", "filter-f32-10x14-from5x6",
                                 "c2r-f64-6x8-b2-in1x10x2-out70x9x1"}) {
    const Plan plan = plan_for(name, 2);
    Problem problem(plan, name, 1, 1);
    const Stream stream = make_stream();
    cudaGraph_t graph = nullptr;
    check(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeGlobal), "begin a capture");
    EXPECT_NO_THROW(problem.enqueue(stream.get()));
    check(cudaStreamEndCapture(stream.get(), &graph), "end the capture");
    const Owned<cudaGraph_t, cudaGraphDestroy> graph_owner(graph);
    cudaGraphExec_t replay = nullptr;
    check(cudaGraphInstantiate(&replay, graph, 0), "instantiate the graph");
    const Owned<cudaGraphExec_t, cudaGraphExecDestroy> replay_owner(replay);
    for (int i = 0; i < 2; ++i) {
      problem.draw_input();
      check(cudaGraphLaunch(replay, stream.get()), "replay the graph");
      problem.expect_contract(2);
    }
  }
}

}  // namespace
}  // namespace fftune
