#include "planner/builder.hpp"

#include <algorithm>

#include "probe/nvrtc.hpp"
#include "runtime/support/failure.hpp"
#include "runtime/support/parallel.hpp"

namespace fftune {

std::vector<std::optional<Program>> Builder::build(const std::vector<Recipe>& recipes,
                                                   Alignments alignments) {
  const Drafts drafts = draft(recipes, alignments);
  compile(drafts);
  return link(drafts);
}

std::vector<std::optional<Program>> Builder::assemble(const std::vector<Recipe>& recipes) {
  return link(draft(recipes, Alignments::natural));
}

void Builder::note(const std::string& refusal) {
  const std::scoped_lock lock(noting_);
  last_refusal_ = refusal;
}

Builder::Drafts Builder::draft(const std::vector<Recipe>& recipes, Alignments alignments) {
  Drafts drafts(recipes.size());
  parallel_for(std::ssize(recipes), [&](int64_t i) {
    try {
      drafts[i] = draft_program(workload_, recipes[i], limits_, alignments);
    } catch (const Failure& failure) {
      note(failure.what());
    }
  });
  return drafts;
}

void Builder::compile(const Drafts& drafts) {
  std::vector<std::pair<const std::string, Blob>*> fresh;
  for (const std::optional<Draft>& draft : drafts) {
    if (!draft) continue;
    for (const std::string& kernel : draft->kernels) {
      if (const auto [code, added] = codes_.try_emplace(kernel); added) fresh.push_back(&*code);
    }
  }
  // The longest first, so that the cores finish together.
  std::ranges::stable_sort(fresh, std::greater{}, [](const auto* code) { return code->first.size(); });
  parallel_for(std::ssize(fresh), [&](int64_t i) {
    try {
      fresh[i]->second = make_blob(bench_.compile(fresh[i]->first));
    } catch (const CompileError& error) {
      note(std::string("the compiler refused it: ") + error.what());
    }
  });
}

std::vector<std::optional<Program>> Builder::link(const Drafts& drafts) const {
  const auto code_of = [&](const std::string& kernel) {
    const auto code = codes_.find(kernel);
    return code == codes_.end() ? nullptr : code->second;
  };
  std::vector<std::optional<Program>> programs;
  programs.reserve(drafts.size());
  for (const std::optional<Draft>& draft : drafts) {
    const bool whole = draft && std::ranges::all_of(draft->kernels, [&](const std::string& kernel) {
                         return code_of(kernel) != nullptr;
                       });
    programs.push_back(whole ? std::optional(draft->compiled(code_of)) : std::nullopt);
  }
  return programs;
}

}  // namespace fftune
