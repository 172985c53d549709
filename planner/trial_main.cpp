// The child process of feature_trials.hpp.
#include "runtime/on_demand/planner_interface.hpp"

int main(int count, char** arguments) { return fftune_planner4_try_features(count, arguments); }
