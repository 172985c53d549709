/* All that passes between libfftune and its planner, each of which has its own copy of the runtime. It is
 * private to fftune. A change of meaning takes a new number in both names. */
#pragma once

#include "fftune/fftune.h"

extern "C" {

/* Makes a plan for the named workload in the current context, whose thread is in relaxed capture mode. Calls
 * `reply` once: with a table of one entry if it returns FFTUNE_OK, else with the reason. Its markers are
 * files whose paths start with `markers`, unless that is empty. */
FFTUNE_API fftune_status fftune_planner1_make(const char* workload, const char* markers, void* caller,
                                              void (*reply)(void* caller, const char* bytes, size_t size));

/* The `source_digest` that this planner gives a win of cuFFT's. */
FFTUNE_API const char* fftune_planner1_generator(void);
}
