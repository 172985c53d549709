#include "runtime/on_demand/choice.hpp"

#include <algorithm>

#include "runtime/model/reach.hpp"
#include "runtime/support/failure.hpp"
#include "runtime/table/lookup.hpp"
#include "runtime/table/user_plans.hpp"

namespace fftune {
namespace {

Found gather(const Wish& wish, const Allowance& allowance, const OnDemand& on_demand) {
  Found found;
  if (wish.table) found.add(entries_about(wish.workload, *wish.table));
  if (!wish.table || wish.options.then_defaults) {
    found.add(default_entries(wish.workload, allowance.use,
                              wish.workspace_limit == kAnyWorkspace ? wish.gpu : GpuModel{}));
  } else {
    Found own = allowance.use ? read_user_plans(wish.workload) : Found{};
    std::erase_if(own.entries, [](const Entry& entry) { return !entry.evidence.on_demand; });
    found.add(std::move(own));
  }
  if (allowance.use) found.add(on_demand.unstored(wish.workload));
  return found;
}

// A cluster takes a whole grid, where cuFFT spreads each grid of a small batch over the GPU.
bool has_too_few_clusters(const Program& program, const Wish& wish) {
  return std::ranges::any_of(program.variants.front().steps, [&](const Step& step) {
    return step.cluster > 1 && step.blocks(wish.workload.batch) < wish.gpu.multiprocessors;
  });
}

class Chooser {
 public:
  Chooser(const Wish& wish, OnDemand& on_demand, const std::function<void(const Program&)>& load)
      : wish_(wish),
        on_demand_(on_demand),
        load_(load),
        allowance_(allowance_for(wish.workload.code && wish.options.on_demand == FFTUNE_ON_DEMAND_DEFAULT
                                     ? FFTUNE_ON_DEMAND_ALLOWED
                                     : wish.options.on_demand)) {}

  Choice choose() && {
    const Found found = gather(wish_, allowance_, on_demand_);
    const Lookup lookup = look(found.entries, wish_.workload);
    choice_.reasons = lookup.misses;
    const auto takes = [&](const Match& match) { return take(match); };
    const auto worse = std::ranges::find_if(lookup.matches, [&](const Match& match) {
      const bool own = wish_.options.on_demand == FFTUNE_ON_DEMAND_OWN_BATCH && match.entry->program;
      return match.rank >= (own ? Rank::near_tuned : Rank::distant);
    });
    if (worse != lookup.matches.end() && worse->rank < Rank::distant) rival_ = worse->entry->evidence.recipe;
    if (std::none_of(lookup.matches.begin(), worse, takes) && !take_new()) {
      std::ignore = std::any_of(worse, lookup.matches.end(), takes);
    }
    if (choice_.source == FFTUNE_SOURCE_TUNED) choice_.reasons.clear();
    for (const std::string& skipped : found.skipped) choice_.reasons.push_back("skipped " + skipped);
    return std::move(choice_);
  }

 private:
  Lookup look(const Entries& entries, const Workload& workload) const {
    return look_up(entries, workload, wish_.gpu, wish_.shared_bytes_per_block,
                   wish_.options.admit_rehearsed != 0, wish_.workspace_limit);
  }

  void settle(fftune_reason reason, const std::string& obstacle) {
    choice_.reason = reason;
    choice_.obstacle = obstacle;
  }

  void give_up(fftune_reason reason, const std::string& cause) {
    settle(reason, choice_.reasons.emplace_back("no plan on demand: " + cause));
  }

  bool take_new() {
    if (raced_ || !compile_hooks()) return false;
    const std::optional<Entry> made = make();
    if (!made) return false;
    if (take({&*made, FFTUNE_SOURCE_ON_DEMAND, Rank::on_demand})) return true;
    if (!raced_) settle(FFTUNE_REASON_PLANNING_FAILED, choice_.reasons.back());
    return false;
  }

  // Whether or not they will be fused. Code that does not compile is the caller's error.
  bool compile_hooks() {
    if (!wish_.workload.code || choice_.pointwise) return true;
    try {
      choice_.pointwise =
          on_demand_.planner()
              .make({.workload = wish_.workload, .gpu = wish_.gpu, .only_pointwise = true}, {})
              .pointwise;
      return true;
    } catch (const Failure& failure) {
      if (failure.status() == FFTUNE_ERROR_ARGUMENT) throw;
      give_up(FFTUNE_REASON_PLANNING_FAILED, failure.what());
      return false;
    }
  }

  // What won without the hooks often suits them. A table of either type stands for a middle.
  std::string recipe_without_hooks() const {
    if (!wish_.workload.code || wish_.workload.most_fields() > 1) return "";
    Wish bare = wish_;
    bare.workload.code = {};
    bare.workload.fields = {};
    for (const bool real_factors : {wish_.workload.real_factors, wish_.workload.code.has(Moment::middle)}) {
      bare.workload.real_factors = real_factors;
      const Found found = gather(bare, allowance_, on_demand_);
      for (const Match& match : look(found.entries, bare.workload).matches) {
        if (match.entry->program && match.rank < Rank::distant) return match.entry->evidence.recipe;
      }
    }
    return "";
  }

  std::optional<Entry> make() {
    if (const std::string limit = beyond_our_kernels(wish_.workload); !limit.empty()) {
      settle(FFTUNE_REASON_BEYOND_KERNELS, choice_.reasons.emplace_back(limit));
    } else if (allowance_.why_not.empty() && allowance_.seconds == 0) {
      settle(FFTUNE_REASON_TURNED_OFF, "no plan on demand: the options allow none");
    } else if (allowance_.seconds == 0) {
      give_up(allowance_.use ? FFTUNE_REASON_NOT_STORED : FFTUNE_REASON_TURNED_OFF, allowance_.why_not);
    } else {
      try {
        if (rival_.empty()) rival_ = recipe_without_hooks();
        auto made =
            on_demand_.obtain({wish_.workload, wish_.gpu, wish_.workspace_limit, wish_.landlord, rival_},
                              allowance_.seconds, refused_, choice_.reasons);
        if (made) return made;
        give_up(FFTUNE_REASON_TIME_SPENT,
                "this process has spent the seconds of compiling that $FFTUNE_ON_DEMAND allows");
      } catch (const Failure& failure) {
        const bool full = failure.status() == FFTUNE_ERROR_OUT_OF_MEMORY;
        give_up(full ? FFTUNE_REASON_OUT_OF_MEMORY : FFTUNE_REASON_PLANNING_FAILED, failure.what());
      } catch (const std::exception& error) {
        give_up(FFTUNE_REASON_PLANNING_FAILED, error.what());
      }
    }
    return std::nullopt;
  }

  bool take(const Match& match) { return match.entry->program ? take_program(match) : take_verdict(match); }

  bool take_verdict(const Match& match) {
    const Entry& entry = *match.entry;
    if (entry.pointwise) choice_.pointwise = entry.pointwise;
    if (entry.evidence.on_demand && allowance_.seconds > 0 && !on_demand_.planner().upholds(entry.evidence))
      return false;
    raced_ = raced_ || match.rank == Rank::on_demand || match.rank == Rank::near_on_demand;
    choice_.miss = choice_.miss && match.rank != Rank::tuned;
    choice_.reasons.insert(choice_.reasons.begin(), identify(entry) + " chose cuFFT: " + entry.evidence.note);
    if (match.rank < Rank::distant) settle(FFTUNE_REASON_CUFFT_WON, choice_.reasons.front());
    if (wish_.options.forbid_fallback) return false;
    choice_.entry = entry;
    return true;
  }

  bool take_program(const Match& match) {
    const Entry& entry = *match.entry;
    if (match.rank == Rank::distant && !wish_.options.forbid_fallback &&
        has_too_few_clusters(*entry.program, wish_)) {
      choice_.reasons.push_back(identify(entry) + " would leave SMs idle with so small a batch");
      return false;
    }
    try {
      load_(*entry.program);
    } catch (const Failure& failure) {
      if (failure.status() == FFTUNE_ERROR_OUT_OF_MEMORY) throw;
      refused_ = refused_ || (match.rank == Rank::on_demand && entry.workload == wish_.workload);
      choice_.reasons.push_back(identify(entry) + " was refused by the driver: " + failure.what());
      return false;
    }
    choice_.entry = entry;
    if (match.rank < Rank::distant)
      settle(match.rank < Rank::near_tuned ? FFTUNE_REASON_NONE : FFTUNE_REASON_NEAR_BATCH, "");
    // A program that did not ask for plans on demand may not know that value.
    const bool disguised = match.source == FFTUNE_SOURCE_ON_DEMAND && !wish_.workload.code &&
                           wish_.options.on_demand <= FFTUNE_ON_DEMAND_DEFAULT;
    choice_.source = disguised ? FFTUNE_SOURCE_COMPATIBLE : match.source;
    choice_.miss = choice_.miss && match.rank != Rank::tuned;
    choice_.description = quality(match.source) + ", from " + identify(entry) + " in " + entry.origin + ": " +
                          entry.evidence.recipe;
    return true;
  }

  const Wish& wish_;
  OnDemand& on_demand_;
  const std::function<void(const Program&)>& load_;
  Allowance allowance_;
  Choice choice_;
  std::string rival_;
  bool raced_ = false;    // and cuFFT won
  bool refused_ = false;  // the plan that was made on demand before
};

}  // namespace

Choice choose(const Wish& wish, OnDemand& on_demand, const std::function<void(const Program&)>& load) {
  return Chooser(wish, on_demand, load).choose();
}

}  // namespace fftune
