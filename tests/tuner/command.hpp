// Runs the real fftune command in a scratch folder.
#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "harness/worker/process.hpp"
#include "plans_db/store.hpp"
#include "runtime/support/text.hpp"
#include "runtime/table/table.hpp"
#include "support/built.hpp"
#include "support/scratch.hpp"

namespace fftune {

using Words = std::vector<std::string>;

inline void write_script(const std::filesystem::path& path, const std::string& body) {
  std::filesystem::create_directories(path.parent_path());
  write_atomically(path, "#!/bin/sh\n" + body + "\n");
  std::filesystem::permissions(path, std::filesystem::perms::owner_all);
}

// Puts a `c++` into the folder which edits, with a sed script, the kernels that contain `victim`.
// Returns the setting of PATH that selects it.
inline std::string plant_compiler(const std::filesystem::path& folder, const std::string& victim,
                                  const std::string& edit) {
  write_script(folder / "c++", "PATH=${PATH#*:} source=$(cat)\ncase $source in *'" + victim + "'*) edit='" +
                                   edit +
                                   "' ;; esac\nprintf '%s\\n' \"$source\" | sed \"$edit\" | c++ \"$@\"");
  return "PATH=" + folder.string() + ":" + std::getenv("PATH");
}

// A sed script that makes a kernel run this statement before it touches any data.
inline std::string first_doing(const std::string& statement) {
  return "s|^ *await_predecessor();|" + statement + ";|";
}

constexpr const char* kCrash = "*(volatile int*)8 = 1";
constexpr const char* kF64Kernel = "#define FFTUNE_F64 1";

struct Ran {
  int code = 0;
  std::string out, errors;
};

class CommandTest : public testing::Test {
 protected:
  // The arguments are separated by spaces. The prefix has settings, and then perhaps a program to run under.
  Words command_line(const std::string& arguments, const Words& prefix = {}) const {
    Words words{"env",
                "-C",
                scratch.path(),
                "-u",
                "XDG_CACHE_HOME",
                "-u",
                "XDG_DATA_HOME",
                "-u",
                "FFTUNE_USER_PLANS",
                "HOME=" + scratch.path().string()};
    words.insert(words.end(), prefix.begin(), prefix.end());
    words.push_back(built("bin/fftune"));
    for (const std::string_view word : split(arguments, ' ')) {
      if (!word.empty()) words.emplace_back(word);
    }
    return words;
  }

  Ran fftune(const std::string& arguments, const Words& prefix = {}) const {
    const MemoryFile out, errors;
    const int code =
        Process(command_line(arguments, prefix), -1, out.descriptor.get(), errors.descriptor.get()).wait();
    return {code, out.read(), errors.read()};
  }

  Ran succeed(const std::string& arguments, const Words& prefix = {}) const {
    Ran ran = fftune(arguments, prefix);
    EXPECT_EQ(ran.code, 0) << "fftune " << arguments << '\n' << ran.out << ran.errors;
    return ran;
  }

  std::string bytes_of(const std::string& name) const { return read_file(scratch / name, kMaxTableBytes); }

  // The first value of each row.
  Words query(const std::string& sql, const std::string& db = "a.db") const {
    const sqlite::Database database(scratch / db, /*create=*/false);
    sqlite::Statement rows(database, sql);
    Words values;
    while (rows.step()) values.emplace_back(rows.bytes());
    return values;
  }

  Words bans() const {
    return query("SELECT reason FROM trials WHERE outcome IN ('compile_error', 'fault', 'hang')");
  }

  Entries exported(const std::string& db = "a.db") const {
    succeed("export -o exported.fftune --db " + db);
    return read_table(scratch / "exported.fftune");
  }

  // The table, less the errors, which each run measures on noise of its own.
  std::string plans(const std::string& db = "a.db") const {
    Entries entries = exported(db);
    for (Entry& entry : entries) entry.evidence.error = 0;
    return encode_table(entries);
  }

  // What the report says of the first GPU.
  nlohmann::json report(const std::string& db = "a.db") const {
    return nlohmann::json::parse(succeed("report --format json --db " + db).out)["gpus"][0];
  }

  Scratch scratch;
  // Ahead of the workloads.
  const std::string rehearse = "tune --rehearse b200 --effort quick --db a.db ";
};

}  // namespace fftune
