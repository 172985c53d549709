// Runs the user's program so that it cannot tell that it is our child.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace fftune {

// Changes to our environment. An empty value removes the variable.
using Settings = std::map<std::string, std::string>;

// Passes on the signals that are sent to us, and returns the wait status. Throws std::system_error if the
// program cannot be started.
int run_program(std::vector<std::string> command, const Settings& settings);

// Returns the program's exit code, or dies of its signal.
int end_as_it_did(int wait_status);

}  // namespace fftune
