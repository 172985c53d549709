// Defined by embed.cmake.
#pragma once

#include <string_view>

namespace fftune {

// Of the code in this folder. Trials and bans hold for as long as it stays the same.
extern const std::string_view kGeneratorDigest;

// Some files of device/, which a kernel includes together.
struct DeviceHeader {
  std::string_view line;  // that stands for them in a kernel
  std::string_view gpu, host;
  std::string_view digest;  // of the GPU's code
};

extern const DeviceHeader kHostThreadHeader, kPreludeHeader, kBulkHeader, kClusterHeader, kMatrixHeader,
    kVocabularyHeader, kOperandsHeader;

}  // namespace fftune
