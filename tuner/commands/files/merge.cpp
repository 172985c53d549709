#include "tuner/commands/files/merge.hpp"

#include <fmt/format.h>

#include <ostream>

#include "plans_db/store.hpp"
#include "runtime/support/text.hpp"

namespace fftune {

void run_merge(const std::filesystem::path& db, const std::vector<std::filesystem::path>& others,
               std::ostream& log) {
  for (const auto& other : others) const Store readable(other, Store::Access::read);
  Store store(db, Store::Access::write);
  for (const auto& other : others) {
    const size_t before = store.runs().size();
    store.merge(other);
    log << fmt::format("merged {}: {}\n", other.string(), counted(store.runs().size() - before, "new run"));
  }
}

}  // namespace fftune
