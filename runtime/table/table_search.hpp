#pragma once

#include "runtime/table/table.hpp"

namespace fftune {

// `paths` are tables and folders of *.fftune tables, separated by colons.
Entries read_search_path(std::string_view paths);

// The entries of the search path $FFTUNE_PLANS, then those installed in fftune/plans beside this library.
// Read once per process; a failure is thrown on every call.
const Entries& default_entries();

}  // namespace fftune
