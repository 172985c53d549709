// The tables of a report for people. One with nothing to say has no lines.
#pragma once

#include "reports/document/document.hpp"

namespace fftune::reports {

Table means_table(const GpuSummary& summary);
Table workload_table(const GpuSummary& summary);
Table family_table(const GpuSummary& summary);
Table accuracy_table(const GpuSummary& summary);
Table input_table(const GpuSummary& summary);
Table comparison_table(const Comparison& comparison);

}  // namespace fftune::reports
