#include <gmock/gmock.h>
#include <sys/stat.h>

#include <sstream>

#include "harness/machine/fake_nvml.hpp"
#include "harness/machine/machine_claim.hpp"
#include "support/child.hpp"
#include "support/messages.hpp"
#include "support/scratch.hpp"
#include "support/setting.hpp"

namespace fftune {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::HasSubstr;
using WhenBusy = ClaimOptions::WhenBusy;

class Claim : public testing::Test {
 protected:
  MachineClaim claim(const std::string& uuid = "GPU-fake") { return {uuid, options, log}; }
  std::string refusal() {
    return thrown_by([&] { claim(); }).message;
  }

  // Claims the GPU in another process, and keeps it.
  Child holder(const std::function<void()>& first = [] {}) {
    return Child([&](const Child::Ready& ready) {
      first();
      const MachineClaim held = claim();
      ready();
      while (true) pause();
    });
  }

  Scratch scratch;
  FakeGpu& gpu = reset_fake_gpu();
  ClaimOptions options{.lock_dir = scratch / "locks", .grace = 0ms};
  std::ostringstream log;
};

TEST_F(Claim, AnIdleGpuIsTakenQuietlyAndCanBeTakenAgain) {
  EXPECT_FALSE(claim().shared());
  EXPECT_EQ(claim().notes(), "");
  EXPECT_EQ(log.str(), "");
}

TEST_F(Claim, TheLockIsPerUuidNamesItsHolderAndEndsWithSigkill) {
  Child other = holder();
  ASSERT_TRUE(other.ready());
  EXPECT_THAT(refusal(),
              AllOf(HasSubstr("process " + std::to_string(other.pid())), HasSubstr("--when-busy wait")));
  EXPECT_NO_THROW(claim("MIG-fake"));
  options.when_busy = WhenBusy::share;
  EXPECT_THAT(refusal(), HasSubstr("another fftune"));
  other.end(SIGKILL);
  EXPECT_FALSE(claim().shared());
}

TEST_F(Claim, TheLockWorksAcrossUsers) {
  if (geteuid() != 0) GTEST_SKIP() << "needs root, to act as two users";
  std::filesystem::permissions(scratch.path(), std::filesystem::perms::all);
  const mode_t mask = umask(077);
  claim();
  umask(mask);
  const Child other = holder(give_up_root);
  ASSERT_TRUE(other.ready());
  EXPECT_THAT(refusal(), HasSubstr("of user 65534"));
}

TEST_F(Claim, AProgramStartedByTheHolderDoesNotInheritTheLock) {
  Child other([&](const Child::Ready& ready) {
    const MachineClaim held = claim();
    ready();
    execlp("sleep", "sleep", "60", nullptr);
    pause();
  });
  ASSERT_TRUE(other.ready());
  options.grace = 20s;
  EXPECT_NO_THROW(claim());
}

TEST_F(Claim, WaitingQueuesBehindTheHolder) {
  Child other([&](const Child::Ready& ready) {
    const MachineClaim held = claim();
    ready();
    usleep(200'000);
    gpu.sm_mhz = 1;
  });
  ASSERT_TRUE(other.ready());
  options.when_busy = WhenBusy::wait;
  claim();
  EXPECT_EQ(gpu.sm_mhz, 1);
}

TEST_F(Claim, TheFolderCanComeFromTheEnvironment) {
  options.lock_dir.clear();
  setenv("FFTUNE_LOCK_DIR", scratch.path().c_str(), 1);
  claim();
  unsetenv("FFTUNE_LOCK_DIR");
  EXPECT_TRUE(std::filesystem::exists(scratch / "fftune-GPU-fake.lock"));
}

TEST_F(Claim, ALinkInPlaceOfTheLockIsNotWrittenThrough) {
  options.lock_dir = scratch.path();
  write_atomically(scratch / "thesis", "kept");
  std::filesystem::create_symlink(scratch / "thesis", scratch / "fftune-GPU-fake.lock");
  EXPECT_THAT(refusal(), HasSubstr("--lock-dir"));
  EXPECT_EQ(read_file(scratch / "thesis", 100), "kept");
}

TEST_F(Claim, OthersComputingAreNamedAndMayBeSharedWith) {
  gpu.computing = {41, 42};
  gpu.utilisation = 97;
  EXPECT_THAT(refusal(), AllOf(HasSubstr("41, 42"), HasSubstr("97%"), HasSubstr("--when-busy share")));
  options.when_busy = WhenBusy::share;
  EXPECT_TRUE(claim().shared());
  EXPECT_THAT(claim().notes(), HasSubstr("41, 42"));
}

TEST_F(Claim, AnIdleCallerIsNoObstacleUnderAnyIdUntilItComputes) {
  const Setting caller("FFTUNE_IDLE_PROCESS", "42");
  gpu.computing = {9000};
  EXPECT_FALSE(claim().shared());
  gpu.computing = {41, 42};
  EXPECT_THAT(refusal(), HasSubstr("process 41 "));
  gpu.computing = {42};
  gpu.utilisation = 60;
  EXPECT_THAT(refusal(), HasSubstr("60% utilisation"));
}

TEST_F(Claim, UtilisationBetraysProcessesThatAContainerHides) {
  gpu.utilisation = 60;
  EXPECT_THAT(refusal(), HasSubstr("60% utilisation"));
}

TEST_F(Claim, AProcessThatJustEndedIsOutwaitedQuietly) {
  gpu.computing = {41};
  gpu.listings_until_idle = 4;
  options.grace = 20s;
  EXPECT_FALSE(claim().shared());
  EXPECT_EQ(log.str(), "");
}

TEST_F(Claim, WaitingSaysWhyAndEndsUnshared) {
  gpu.computing = {41};
  gpu.listings_until_idle = 4;
  options.when_busy = WhenBusy::wait;
  EXPECT_FALSE(claim().shared());
  EXPECT_THAT(log.str(), HasSubstr("waiting for the GPU: NVML shows compute process 41"));
}

TEST_F(Claim, ADisplayIsNotedAndNotRefused) {
  gpu.computing = gpu.drawing = {7};
  gpu.utilisation = 3;
  EXPECT_EQ(claim().notes(), "the GPU drives a display");
  EXPECT_FALSE(claim().shared());
  gpu.computing = {7, 8};
  EXPECT_THAT(refusal(), HasSubstr("process 8 "));
}

TEST_F(Claim, ADesktopInUseMarksTheRunAndAGameIsRefused) {
  gpu.drawing = {7};
  gpu.utilisation = 20;
  options.when_busy = WhenBusy::wait;
  EXPECT_TRUE(claim().shared());
  EXPECT_THAT(claim().notes(), HasSubstr("its desktop keeps it 20% busy"));
  gpu.utilisation = 95;
  options.when_busy = WhenBusy::refuse;
  EXPECT_THAT(refusal(), HasSubstr("95% utilisation by processes that draw"));
}

TEST_F(Claim, ALaterLookSeesANewcomer) {
  const MachineClaim held = claim();
  EXPECT_EQ(held.look_again(log), "");
  gpu.computing = {41};
  EXPECT_THAT(held.look_again(log), HasSubstr("process 41"));
}

TEST_F(Claim, TheLockAloneMindsNoOtherProgramAndKeepsAClaimOut) {
  gpu.computing = {41};
  const Descriptor lock = lock_gpu("GPU-fake", options, log);
  EXPECT_THAT(refusal(), HasSubstr("another fftune"));
}

TEST_F(Claim, AnNvmlThatCannotTellIsNotedAndNotRefused) {
  EXPECT_THAT(claim("GPU-unknown").notes(), HasSubstr("does not know GPU-unknown"));
  gpu.lists_processes = false;
  EXPECT_THAT(claim().notes(), HasSubstr("cannot tell"));
  gpu.driver_loaded = false;
  EXPECT_THAT(claim().notes(), HasSubstr("no driver"));
}

TEST_F(Claim, ClocksAreLockedOnlyOnRequestAndFreedAtTheEnd) {
  {
    const MachineClaim plain = claim();
    EXPECT_FALSE(gpu.clocks_locked);
  }
  options.lock_clocks = true;
  {
    const MachineClaim locking = claim();
    EXPECT_TRUE(gpu.clocks_locked);
  }
  EXPECT_FALSE(gpu.clocks_locked);
  EXPECT_THAT(log.str(), HasSubstr("nvidia-smi -i GPU-fake --reset-gpu-clocks"));
}

TEST_F(Claim, ASignalFreesTheClocksAndStillEndsTheProcess) {
  options.lock_clocks = true;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    Child other = holder([=] { std::signal(signal, SIG_DFL); });
    ASSERT_TRUE(other.ready());
    EXPECT_TRUE(gpu.clocks_locked);
    EXPECT_EQ(WTERMSIG(other.end(signal)), signal);
    EXPECT_FALSE(gpu.clocks_locked);
  }
}

TEST_F(Claim, TheProgramsOwnHandlerRunsAfterTheClocksAreFreed) {
  options.lock_clocks = true;
  Child other = holder([] { std::signal(SIGINT, [](int) { _exit(fake_gpu().clocks_locked ? 1 : 7); }); });
  ASSERT_TRUE(other.ready());
  EXPECT_EQ(WEXITSTATUS(other.end(SIGINT)), 7);
}

TEST_F(Claim, ClocksThatCannotBeLockedAreAnError) {
  options.lock_clocks = true;
  EXPECT_THAT(thrown_by([&] { claim("MIG-fake"); }).message, HasSubstr("shares its clocks"));
  gpu.may_set_clocks = false;
  EXPECT_THAT(refusal(), HasSubstr("needs root"));
}

}  // namespace
}  // namespace fftune
