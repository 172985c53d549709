// Workloads as people spell them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/model/workload.hpp"

namespace fftune {

// In lower case, with line feeds for line ends and ASCII for the signs that editors substitute, such as ×.
// Curly quotation marks within straight ones become apostrophes, so that they close nothing.
std::string plain_text(std::string_view text);
std::string_view trim(std::string_view text);
// In quotation marks and of bounded length, for a message.
std::string quoted_excerpt(std::string_view text);

// These take plain text.
// Only periodic transforms. The others are listed by whole names, since r2r needs a basis, and "filter" is a
// common word in titles and notes.
std::optional<Kind> find_kind(std::string_view word);
std::optional<Precision> find_precision(std::string_view word);
// Whether a word such as "backward" asks for the inverse; nothing if it is no direction.
std::optional<bool> find_inverse(std::string_view word);
// A suite, a name in any spelling, or a bare shape, which means r2c and c2r in both precisions.
std::vector<Workload> workloads_named(std::string_view name);

// Makes ic2c of an inverse c2c. Throws if the kind runs the other way.
Workload directed(Workload workload, bool inverse);

}  // namespace fftune
