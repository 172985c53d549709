#include "probe/search/trials.hpp"

#include <set>

#include "kernels/emit/pointwise.hpp"

namespace fftune {
namespace {

constexpr size_t kGroupSize = 16;  // timed in one request and recorded in one transaction
constexpr int kRaceSamples = 9;
constexpr int kColdSamples = 5;
// From here on, one sample is steady enough for a first look.
constexpr int64_t kQuietPoints = int64_t{1} << 22;

bool bans_its_recipe(Outcome outcome) {
  return outcome == Outcome::compile_error || outcome == Outcome::fault || outcome == Outcome::hang;
}

// The passes of a chunked recipe share a kernel, so none can be timed alone.
Phase phase_for(Phase phase, const Recipe& recipe) {
  return phase == Phase::pass && recipe.chunked() ? Phase::plan : phase;
}

Trial without_ban(Trial trial) {
  if (bans_its_recipe(trial.outcome)) trial.outcome = Outcome::rejected;
  return trial;
}

}  // namespace

double microseconds(const Trial& trial) {
  return trial.outcome == Outcome::ok ? trial.samples.median_us() : INFINITY;
}

Trials::Trials(Lab& lab, const Workload& workload, const Procedure& procedure, const Journal& journal)
    : lab_(lab), write_(journal.write), workload_(workload), procedure_(procedure), limits_(lab.limits()) {
  limits_.workspace_limit = std::min(limits_.workspace_limit, procedure.workspace_limit);
  for (const Trial& trial : journal.earlier) remember(trial);
}

void Trials::remember(const Trial& trial) {
  const bool timed =
      trial.outcome == Outcome::ok && (trial.phase == Phase::pass || trial.phase == Phase::plan);
  Trial& known = known_[trial.recipe];
  if (bans_its_recipe(trial.outcome) || (timed && !bans_its_recipe(known.outcome))) known = trial;
}

// A trial that need not, or must not, be run again; or null. Checks and finals are always run afresh.
const Trial* Trials::settled(Phase phase, const Recipe& recipe) const {
  const auto found = known_.find(to_string(recipe));
  if (found == known_.end()) return nullptr;
  const Trial& trial = found->second;
  phase = phase_for(phase, recipe);
  return bans_its_recipe(trial.outcome) || (trial.outcome == Outcome::ok && trial.phase == phase) ? &trial
                                                                                                  : nullptr;
}

std::vector<Trial> Trials::begin(const std::vector<std::string>& recipes,
                                 const std::function<Phase(size_t)>& phase_of) {
  std::vector<Trial> trials(recipes.size());
  for (size_t r = 0; r < recipes.size(); ++r)
    trials[r] = {next_number_++, family_name(recipes[r]), recipes[r], phase_of(r)};
  write_(trials);
  return trials;
}

std::vector<Built> Trials::build(const std::vector<Recipe>& recipes, Phase phase, int architecture) {
  const Alignments alignments = phase == Phase::check ? Alignments::all : Alignments::natural;
  const auto draft = [&](size_t i) { return draft_program(workload_, recipes[i], limits(), alignments); };
  return lab_.build(recipes.size(), draft, architecture, phase);
}

Built Trials::build_pointwise() {
  const auto draft = [&](size_t /*i*/) { return draft_pointwise(workload_, Alignments::all); };
  Built built = lab_.build(1, draft, limits().model.architecture, Phase::check).at(0);
  built.refusal.reason.insert(0, kBadHooks);
  return built;
}

// Whole plans are timed a second way, on buffers allocated afresh. Dependent launches can make calls
// interfere when nothing separates them; and a plan with streaming hints may never win L2 back from a
// program's other data.
std::vector<Trials::Times> Trials::time(const std::vector<SubjectRequest>& subjects, int samples,
                                        std::string* conditions) {
  if (subjects.empty()) return {};
  const std::vector<Trial> outcomes =
      lab_.time(workload_, subjects, procedure_.objective, samples, conditions);
  std::vector<Times> times;
  std::vector<SubjectRequest> again;
  std::vector<size_t> places;
  for (size_t e = 0; e < subjects.size(); ++e) {
    times.push_back({outcomes[e], outcomes[e]});
    if (subjects[e].kind == SubjectRequest::Kind::lone_pass || outcomes[e].outcome != Outcome::ok) continue;
    again.push_back(subjects[e]);
    places.push_back(e);
  }
  if (again.empty() || procedure_.brief || procedure_.objective != Protocol::warm) return times;
  auto place = places.begin();
  for (const Trial& displaced : lab_.time(workload_, again, Protocol::displaced, samples, nullptr)) {
    Trial& worst = times[*place++].worst;
    if (microseconds(displaced) > microseconds(worst)) worst = displaced;
  }
  return times;
}

std::vector<double> Trials::screen(Phase phase, const std::vector<Recipe>& recipes) {
  const auto in_time = [&] {
    cut_short_ = cut_short_ || Clock::now() >= procedure_.screen_until;
    return !cut_short_;
  };
  std::vector<Recipe> fresh;
  std::set<Recipe> seen;
  for (const Recipe& recipe : recipes) {
    if (!settled(phase, recipe) && seen.insert(recipe).second) fresh.push_back(recipe);
  }
  // Under a budget, compile in portions, so that little is compiled and then never timed.
  const size_t portion = procedure_.screen_until == kNever ? fresh.size() : kGroupSize;
  for (size_t first = 0; first < fresh.size() && in_time(); first += portion) {
    screen_portion(phase, {fresh.data() + first, fresh.data() + std::min(first + portion, fresh.size())});
  }
  std::vector<double> times(recipes.size(), INFINITY);
  for (size_t r = 0; r < recipes.size(); ++r) {
    if (const Trial* trial = settled(phase, recipes[r])) times[r] = microseconds(*trial);
  }
  return times;
}

std::vector<double> Trials::cold_times(const std::vector<SubjectRequest>& subjects) {
  std::vector<double> times;
  if (subjects.empty()) return times;
  for (const Trial& trial : lab_.time(workload_, subjects, Protocol::cold, kColdSamples, nullptr))
    times.push_back(microseconds(trial));
  return times;
}

std::vector<double> Trials::screen_cold(const std::vector<Recipe>& recipes) {
  std::vector<double> times(recipes.size(), INFINITY);
  if (cut_short_ || recipes.size() < 2) return times;
  std::vector<SubjectRequest> subjects;
  for (const Built& built : build(recipes, Phase::plan, limits().model.architecture)) {
    if (!built.program) return times;
    subjects.push_back({SubjectRequest::Kind::program, *built.program});
  }
  return cold_times(subjects);
}

void Trials::screen_portion(Phase phase, const std::vector<Recipe>& recipes) {
  const std::vector<Built> built = build(recipes, phase, limits().model.architecture);
  std::vector<Trial> outcomes(recipes.size());
  std::ranges::transform(built, outcomes.begin(),
                         &Built::refusal);  // those that were built get their times below
  std::vector<std::string> names;
  names.reserve(recipes.size());
  for (const Recipe& recipe : recipes) names.push_back(to_string(recipe));
  std::vector<Trial> trials = begin(names, [&](size_t r) { return phase_for(phase, recipes[r]); });

  const int samples = !procedure_.brief && workload_.points() * workload_.batch >= kQuietPoints ? 1 : 3;
  for (size_t first = 0; first < recipes.size(); first += kGroupSize) {
    const size_t count = std::min(kGroupSize, recipes.size() - first);
    std::vector<SubjectRequest> subjects;
    std::vector<Trial*> slots;
    for (size_t i = first; i < first + count; ++i) {
      if (!built[i].program) continue;
      const bool alone = trials[i].phase == Phase::pass;
      subjects.push_back(
          {alone ? SubjectRequest::Kind::lone_pass : SubjectRequest::Kind::program, *built[i].program});
      slots.push_back(&outcomes[i]);
    }
    const std::vector<Times> times = time(subjects, samples, nullptr);
    for (size_t e = 0; e < slots.size(); ++e) *slots[e] = times[e].worst;
    finish(std::span(trials).subspan(first, count), std::span(outcomes).subspan(first, count));
  }
}

void Trials::finish(std::span<Trial> trials, std::span<const Trial> outcomes) {
  for (size_t t = 0; t < trials.size(); ++t) {
    Trial& trial = trials[t];
    const Trial& end = outcomes[t];
    trial = {trial.number, trial.family, trial.recipe, trial.phase,
             end.outcome,  end.reason,   end.error,    end.samples};
    remember(trial);
    missed_some_ = missed_some_ || trial.outcome == Outcome::unmeasured;
    if (!trial.reason.empty()) last_rejection_ = trial.reason;
  }
  write_(trials);
}

Trial Trials::record_check(const std::string& recipe, const std::function<Trial()>& run) {
  std::vector<Trial> trial = begin({recipe}, [](size_t) { return Phase::check; });
  Trial attempt = run();
  finish(trial, {&attempt, 1});
  return attempt;
}

Trial Trials::check(const std::string& recipe, const std::optional<Program>& program) {
  return record_check(recipe, [&] { return without_ban(lab_.validate(workload_, program)); });
}

std::vector<Finalist> Trials::check(std::vector<Recipe> recipes, std::optional<int> runnable_architecture) {
  std::erase_if(recipes, [&](const Recipe& recipe) { return settled(Phase::check, recipe); });
  const std::vector<Built> built = build(recipes, Phase::check, limits().model.architecture);
  const std::vector<Built> runnable =
      runnable_architecture ? build(recipes, Phase::check, *runnable_architecture) : built;

  std::vector<Finalist> passed;
  for (size_t i = 0; i < recipes.size(); ++i) {
    const std::string name = to_string(recipes[i]);
    const Trial attempt = record_check(name, [&] {
      if (!built[i].program) return built[i].refusal;
      return runnable[i].program ? lab_.validate(workload_, runnable[i].program) : runnable[i].refusal;
    });
    if (attempt.outcome == Outcome::ok)
      passed.push_back({Finalist::Of::challenger, name, built[i].program, attempt.error.value_or(0)});
  }
  return passed;
}

std::vector<Trials::Times> Trials::race(const std::vector<Finalist>& finalists, std::string& conditions) {
  std::vector<std::string> names;
  std::vector<SubjectRequest> subjects;
  for (const Finalist& finalist : finalists) {
    names.push_back(finalist.recipe);
    subjects.push_back(finalist.program ? SubjectRequest{SubjectRequest::Kind::program, *finalist.program}
                                        : SubjectRequest{SubjectRequest::Kind::fallback});
  }
  subjects.push_back({procedure_.brief ? SubjectRequest::Kind::bare : SubjectRequest::Kind::baseline});
  std::vector<Trial> trials = begin(names, [](size_t) { return Phase::final; });
  std::vector<Times> times = time(subjects, kRaceSamples, &conditions);
  if (minds_cold()) {
    std::vector<size_t> ours;
    for (size_t f = 0; f < finalists.size(); ++f) {
      if (finalists[f].program && times[f].worst.outcome == Outcome::ok) ours.push_back(f);
    }
    std::vector<SubjectRequest> again;
    again.reserve(ours.size());
    for (const size_t f : ours) again.push_back(subjects[f]);
    auto place = ours.begin();
    for (const double time : cold_times(again)) times[*place++].cold_us = time;
  }
  std::vector<Trial> outcomes;
  outcomes.reserve(times.size());
  for (size_t f = 0; f < times.size(); ++f) {
    const Trial& told = times[f].worst.outcome == Outcome::ok ? times[f].objective : times[f].worst;
    outcomes.push_back(
        f < finalists.size() && finalists[f].of == Finalist::Of::challenger ? told : without_ban(told));
  }
  finish(trials, outcomes);
  return times;
}

}  // namespace fftune
