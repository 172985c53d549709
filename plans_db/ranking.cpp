#include "plans_db/ranking.hpp"

#include <algorithm>
#include <set>

namespace fftune {

std::vector<Winner> rank(std::vector<Winner> rivals) {
  std::erase_if(rivals, [](const Winner& rival) { return !rival.result.has_plan(); });
  std::set<std::string> superseded;
  for (const auto& [run, result] : rivals) {
    for (const std::string& id : result.supersedes) {
      if (id != run.id) superseded.insert(id);
    }
  }
  std::erase_if(rivals, [&](const Winner& rival) { return superseded.contains(rival.run.id); });
  std::ranges::sort(rivals, std::greater{}, [](const Winner& rival) {
    const auto& [run, result] = rival;
    const double speedup = !run.rehearsed && result.time_us > 0 ? result.cufft_us / result.time_us : 0;
    return std::tuple(speedup, std::string_view(run.started), std::string_view(run.id));
  });
  return rivals;
}

std::vector<Winner> one_per_workload(std::vector<Winner> winners, const Objectives& objectives) {
  const auto place = [](const Winner& winner) { return std::tie(winner.run.gpu, winner.result.workload); };
  std::ranges::sort(winners, {}, [&](const Winner& winner) {
    const Run& run = winner.run;
    const auto wanted = objectives.find({run.gpu, winner.result.workload});
    return std::tuple(place(winner), run.rehearsed, marks(run),
                      run.objective != (wanted == objectives.end() ? "warm" : wanted->second));
  });
  const auto repeats = std::ranges::unique(winners, {}, place);
  winners.erase(repeats.begin(), repeats.end());
  return winners;
}

}  // namespace fftune
