#include "tuner/trials.hpp"

#include <cmath>
#include <set>

#include "harness/compiler.hpp"
#include "harness/parallel.hpp"
#include "runtime/failure.hpp"

namespace fftune {
namespace {

constexpr size_t kGroupSize = 16;  // timed in one request and recorded in one transaction
constexpr int kRaceSamples = 9;
constexpr int64_t kQuietPoints = int64_t{1}
                                 << 22;  // from here on, one sample is steady enough for a first look

double microseconds(const Trial* trial) {
  return trial && trial->outcome == Outcome::ok ? trial->samples.median_us() : INFINITY;
}

}  // namespace

std::vector<Built> Trials::build(const std::vector<Recipe>& recipes, Alignments alignments,
                                 int architecture) {
  std::vector<Draft> drafts(recipes.size());
  std::vector<std::string> refusals(recipes.size());
  parallel_for(std::ssize(recipes), [&](int64_t i) {
    try {
      drafts[i] = draft_program(workload_, recipes[i], limits(), alignments);
    } catch (const Failure& failure) {
      refusals[i] = failure.what();
    }
  });
  std::vector<Built> built = lab_.build(drafts, architecture);
  for (size_t i = 0; i < recipes.size(); ++i) {
    if (!refusals[i].empty()) built[i].trial = {.outcome = Outcome::rejected, .reason = refusals[i]};
  }
  return built;
}

// Dependent launches can make calls interfere when nothing separates them, so whole plans are timed both
// ways.
std::vector<Trials::Standing> Trials::time(const std::vector<Entrant>& entrants, int samples,
                                           std::string* conditions) {
  if (entrants.empty()) return {};
  const std::vector<Attempt> attempts = lab_.time(workload_, entrants, objective_, samples, conditions);
  std::vector<Standing> standings;
  std::vector<Entrant> again;
  const auto chains = [&](size_t e) {
    return objective_ == Protocol::warm && entrants[e].kind != Entrant::Kind::lone_pass &&
           attempts[e].outcome == Outcome::ok;
  };
  for (size_t e = 0; e < entrants.size(); ++e) {
    standings.push_back({attempts[e], attempts[e]});
    if (chains(e)) again.push_back(entrants[e]);
  }
  if (again.empty()) return standings;
  const std::vector<Attempt> chained = lab_.time(workload_, again, Protocol::chained, samples);
  for (size_t e = 0, c = 0; e < entrants.size(); ++e) {
    if (!chains(e)) continue;
    if (microseconds(&chained[c]) > microseconds(&attempts[e])) standings[e].worst = chained[c];
    ++c;
  }
  return standings;
}

std::vector<double> Trials::screen(Phase phase, const std::vector<Recipe>& recipes) {
  const auto in_time = [&] {
    cut_short_ = cut_short_ || Clock::now() >= screen_until_;
    return !cut_short_;
  };
  std::vector<Recipe> fresh;
  std::set<Recipe> seen;
  for (const Recipe& recipe : recipes) {
    if (!journal_.settled(phase, to_string(recipe)) && seen.insert(recipe).second) fresh.push_back(recipe);
  }
  // Under a budget, compile in portions, so that little is compiled and then never timed.
  const size_t portion = screen_until_ == kNever ? fresh.size() : kGroupSize;
  for (size_t first = 0; first < fresh.size() && in_time(); first += portion) {
    screen_portion(phase, {fresh.data() + first, fresh.data() + std::min(first + portion, fresh.size())});
  }
  std::vector<double> times;
  times.reserve(recipes.size());
  for (const Recipe& recipe : recipes)
    times.push_back(microseconds(journal_.settled(phase, to_string(recipe))));
  return times;
}

void Trials::screen_portion(Phase phase, const std::vector<Recipe>& recipes) {
  const std::vector<Built> built = build(recipes, Alignments::natural, limits().model.architecture);
  std::vector<Attempt> attempts(recipes.size());
  std::ranges::transform(built, attempts.begin(), &Built::trial);
  std::vector<std::string> names;
  names.reserve(recipes.size());
  for (const Recipe& recipe : recipes) names.push_back(to_string(recipe));
  std::vector<Trial> trials = journal_.begin(phase, names);

  const auto kind = phase == Phase::pass ? Entrant::Kind::lone_pass : Entrant::Kind::program;
  const int samples = workload_.points() * workload_.batch >= kQuietPoints ? 1 : 3;
  for (size_t first = 0; first < recipes.size(); first += kGroupSize) {
    const size_t count = std::min(kGroupSize, recipes.size() - first);
    std::vector<Entrant> entrants;
    std::vector<Attempt*> slots;
    for (size_t i = first; i < first + count; ++i) {
      if (attempts[i].outcome != Outcome::ok) continue;
      entrants.push_back({kind, built[i].program});
      slots.push_back(&attempts[i]);
    }
    const std::vector<Standing> standings = time(entrants, samples, nullptr);
    for (size_t e = 0; e < slots.size(); ++e) *slots[e] = standings[e].worst;
    journal_.finish(std::span(trials).subspan(first, count), std::span(attempts).subspan(first, count));
  }
}

Attempt Trials::record_check(const std::string& recipe, const std::function<Attempt()>& run) {
  if (const Trial* ban = journal_.settled(Phase::check, recipe)) return *ban;
  std::vector<Trial> trial = journal_.begin(Phase::check, {recipe});
  Attempt attempt = run();
  journal_.finish(trial, {&attempt, 1});
  return attempt;
}

Attempt Trials::check(const std::string& recipe, const std::optional<Program>& program) {
  return record_check(recipe, [&] { return lab_.validate(workload_, program); });
}

std::vector<Contender> Trials::check(std::vector<Recipe> recipes) {
  std::erase_if(recipes,
                [&](const Recipe& recipe) { return journal_.settled(Phase::check, to_string(recipe)); });
  const std::vector<Built> built = build(recipes, Alignments::all, limits().model.architecture);
  const std::vector<Built> runnable =
      lab_.on_host() ? build(recipes, Alignments::all, kHostArchitecture) : built;

  std::vector<Contender> passed;
  for (size_t i = 0; i < recipes.size(); ++i) {
    const std::string name = to_string(recipes[i]);
    const Attempt attempt = record_check(name, [&] {
      if (built[i].trial.outcome != Outcome::ok) return built[i].trial;
      const auto& [ready, program] = runnable[i];
      return ready.outcome == Outcome::ok ? lab_.validate(workload_, program) : ready;
    });
    if (attempt.outcome == Outcome::ok) {
      passed.push_back({name, built[i].program, attempt.error.value_or(0)});
    } else {
      last_rejection_ = attempt.reason;
    }
  }
  return passed;
}

std::vector<Trials::Standing> Trials::race(const std::vector<Contender>& contenders,
                                           std::string& conditions) {
  std::vector<std::string> names;
  std::vector<Entrant> entrants;
  for (const Contender& contender : contenders) {
    names.push_back(contender.recipe);
    entrants.push_back(contender.program ? Entrant{Entrant::Kind::program, *contender.program}
                                         : Entrant{Entrant::Kind::fallback});
  }
  entrants.push_back({Entrant::Kind::baseline});
  std::vector<Trial> trials = journal_.begin(Phase::final, names);
  std::vector<Standing> standings = time(entrants, kRaceSamples, &conditions);
  std::vector<Attempt> attempts;
  attempts.reserve(standings.size());
  for (const Standing& standing : standings) {
    attempts.push_back(standing.worst.outcome == Outcome::ok ? standing.objective : standing.worst);
  }
  journal_.finish(trials, attempts);
  return standings;
}

}  // namespace fftune
