#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <random>

#include "plans_db/store.hpp"
#include "support/child.hpp"
#include "support/messages.hpp"
#include "support/records.hpp"
#include "support/scratch.hpp"

namespace fftune {
namespace {

using namespace sample;
using std::filesystem::perms;
using testing::HasSubstr;
using Access = Store::Access;

class Durability : public testing::Test {
 protected:
  std::string bytes() const { return read_file(path, 1 << 24); }
  size_t trials() const { return Store(path, Access::read).resumable_trials(run(), kForward).size(); }

  std::string integrity() const {
    const sqlite::Database database(path, false);
    sqlite::Statement check(database, "PRAGMA integrity_check");
    check.step();
    return std::string(check.bytes());
  }

  void make_with_one_trial() const {
    Store store(path, Access::write);
    store.record(store.begin_run(run(), {}), kForward, std::vector{trial(0)});
  }

  // Dies in a transaction so large that part of it has reached the file.
  void leave_hot_journal() const {
    Child([&](const Child::Ready&) {
      const sqlite::Database database(path, false);
      database.execute(
          "PRAGMA cache_size = 1; BEGIN; DELETE FROM trials; INSERT INTO blobs VALUES ('', "
          "zeroblob(1000000), 0)");
      _exit(0);
    }).end();
    ASSERT_TRUE(std::filesystem::exists(path.string() + "-journal"));
  }

  void expect_refused_untouched(fftune_status status, const std::string& words) const {
    const std::string before = bytes();
    for (const Access access : {Access::read, Access::write}) {
      const Thrown thrown = thrown_by([&] { const Store store(path, access); });
      EXPECT_EQ(thrown.status, status);
      EXPECT_THAT(thrown.message, HasSubstr(words));
    }
    EXPECT_EQ(bytes(), before);
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path()), {}), 1);
  }

  Scratch scratch;
  std::filesystem::path path = scratch / "a.db";
};

TEST_F(Durability, ATextFileIsRefusedUntouched) {
  write_atomically(path, "r2c-f32-64\n");
  expect_refused_untouched(FFTUNE_ERROR_FILE, "not an fftune database");
}

TEST_F(Durability, AnotherProgramsDatabaseIsRefusedUntouched) {
  sqlite::Database(path, true).execute("PRAGMA journal_mode = WAL; CREATE TABLE runs (id)");
  expect_refused_untouched(FFTUNE_ERROR_FILE, "not an fftune database");
}

TEST_F(Durability, ANewerDatabaseIsRefusedUntouched) {
  make_with_one_trial();
  sqlite::Database(path, false).execute("PRAGMA user_version = 3");
  expect_refused_untouched(FFTUNE_ERROR_NEWER_FORMAT, "schema version 3");
}

TEST_F(Durability, AHalfCopiedDatabaseIsRefusedUntouched) {
  make_with_one_trial();
  std::filesystem::resize_file(path, std::filesystem::file_size(path) / 2);
  expect_refused_untouched(FFTUNE_ERROR_FILE, "damaged");
}

TEST_F(Durability, ReadingCreatesNothing) {
  EXPECT_THAT(thrown_by([&] { trials(); }).message, HasSubstr("a.db: No such file"));
  EXPECT_TRUE(std::filesystem::is_empty(scratch.path()));
}

TEST_F(Durability, TheWritersLockNamesItsHolderAdmitsReadersAndDiesWithIt) {
  Child writer([&](const Child::Ready& ready) {
    Store store(path, Access::write);
    store.record(store.begin_run(run(), {}), kForward, std::vector{trial(0)});
    ready();
    pause();
  });
  ASSERT_TRUE(writer.ready());
  std::filesystem::create_symlink(path, scratch / "link.db");
  EXPECT_THAT(thrown_by([&] { const Store second(scratch / "link.db", Access::write); }).message,
              HasSubstr("process " + std::to_string(writer.pid())));
  EXPECT_EQ(trials(), 1);

  writer.end(SIGKILL);
  make_with_one_trial();
  EXPECT_EQ(trials(), 2);
}

TEST_F(Durability, TheLockThatAKilledWriterLeavesKeepsNoOtherUserOut) {
  Child writer([&](const Child::Ready& ready) {
    umask(077);
    const Store store(path, Access::write);
    ready();
    pause();
  });
  ASSERT_TRUE(writer.ready());
  writer.end(SIGKILL);
  const std::string lock = path.string() + "-lock";
  EXPECT_EQ(std::filesystem::status(lock).permissions(), perms(0666));

  // One that this user cannot write to, as fftune 0.1 left them.
  std::filesystem::permissions(lock, perms(0444));
  std::filesystem::permissions(path, perms(0666));
  std::filesystem::permissions(scratch.path(), perms::all | perms::sticky_bit);
  Child other([&](const Child::Ready&) {
    give_up_root();
    make_with_one_trial();
  });
  EXPECT_EQ(other.end(), 0);
  EXPECT_EQ(trials(), 1);
}

TEST_F(Durability, AReaderRollsBackACrashedTransaction) {
  make_with_one_trial();
  leave_hot_journal();
  EXPECT_EQ(trials(), 1);
}

TEST_F(Durability, AReadOnlyDatabaseCanBeReadAndMergedFrom) {
  make_with_one_trial();
  std::filesystem::permissions(path, perms(0444));
  std::filesystem::permissions(scratch.path(), perms::all);
  Child reader([&](const Child::Ready& ready) {
    give_up_root();
    Store target(scratch / "b.db", Access::write);
    target.merge(path);
    if (trials() == 1 && target.runs().size() == 1) ready();
  });
  EXPECT_TRUE(reader.ready());
}

TEST_F(Durability, AReadOnlyDatabaseWithAHotJournalSaysHowToRecover) {
  make_with_one_trial();
  leave_hot_journal();
  std::filesystem::permissions(path, perms(0444));
  std::filesystem::permissions(scratch.path(), perms::all);
  Child reader([&](const Child::Ready& ready) {
    give_up_root();
    if (thrown_by([&] { trials(); }).message.find("copy it and its -journal") != std::string::npos) ready();
  });
  EXPECT_TRUE(reader.ready());
}

TEST_F(Durability, AFullDiskKeepsEveryFinishedTrial) {
  Child writer([&](const Child::Ready& ready) {
    std::signal(SIGXFSZ, SIG_IGN);
    const rlimit limit{128 << 10, 128 << 10};
    setrlimit(RLIMIT_FSIZE, &limit);
    Store store(path, Access::write);
    const auto begun = store.begin_run(run(), {});
    const Thrown thrown = thrown_by([&] {
      for (Trial next = trial(0); next.number < 1000; ++next.number) {
        next.reason.resize(5000, '.');
        store.record(begun, kForward, std::vector{next});
        ready();
      }
    });
    if (thrown.message.find("make room on the disk") == std::string::npos) _exit(2);
  });
  size_t finished = 0;
  while (writer.ready()) ++finished;
  EXPECT_EQ(writer.end(), 0);
  EXPECT_GT(finished, 5);
  EXPECT_EQ(trials(), finished);
  EXPECT_EQ(integrity(), "ok");
  make_with_one_trial();
  EXPECT_EQ(trials(), finished + 1);
}

TEST_F(Durability, FiftyKillsAtRandomMomentsLoseNoFinishedTrial) {
  std::mt19937 random(5);
  size_t kept = 0;
  for (int round = 0; round < 50; ++round) {
    Child writer([&](const Child::Ready& ready) {
      Store store(path, Access::write);
      const auto begun = store.begin_run(run(), std::vector{kForward});
      for (int64_t number = 0;; ++number) {
        store.record(begun, kForward, std::vector{trial(number, Outcome::started)});
        store.record(begun, kForward, std::vector{trial(number)});
        ready();
        store.record(begun, tuned(std::to_string(number), 1, 2));
      }
    });
    size_t acknowledged = round % 2 == 1 && writer.ready() ? 1 : 0;
    usleep(random() % 10'000);
    EXPECT_TRUE(WIFSIGNALED(writer.end(SIGKILL)));
    while (writer.ready()) ++acknowledged;

    const Store resumed(path, Access::write);
    const size_t now = resumed.resumable_trials(run(), kForward).size();
    ASSERT_GE(now, kept + acknowledged);
    ASSERT_EQ(integrity(), "ok");
    EXPECT_NO_THROW(resumed.winners());
    kept = now;
  }
  EXPECT_GE(kept, 25);
}

}  // namespace
}  // namespace fftune
