// The tables of a report for people. One with nothing to say has no lines.
#pragma once

#include "reports/document/document.hpp"

namespace fftune::reports {

Sheet means_table(const GpuSummary& summary);
Sheet workload_table(const GpuSummary& summary);
Sheet family_table(const GpuSummary& summary);
Sheet accuracy_table(const GpuSummary& summary);
Sheet input_table(const GpuSummary& summary);
Sheet comparison_table(const Comparison& comparison);

}  // namespace fftune::reports
