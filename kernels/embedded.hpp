// Defined by embed.cmake.
#pragma once

#include <string_view>

namespace fftune {

// Of the code in this folder. Trials and bans hold for as long as it stays the same.
extern const std::string_view kGeneratorDigest;

// The text of the headers in device/.
extern const std::string_view kGpuPrelude;
extern const std::string_view kHostPrelude;

}  // namespace fftune
