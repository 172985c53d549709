// A driver refuses PTX from a toolkit newer than itself, so each card needs a cubin of the helper kernels.
#include <cuda.h>
#include <gmock/gmock.h>

#include <cstring>
#include <set>

#include "runtime/support/files.hpp"
#include "support/built.hpp"

namespace fftune {
namespace {

// A fat binary is a 16-byte header, then images that each state their kind, sizes and architecture.
std::set<uint32_t> native_architectures(const std::string& library) {
  const auto word = [&](size_t at) {
    uint32_t value = 0;
    std::memcpy(&value, library.substr(at, sizeof value).data(), sizeof value);
    return value;
  };
  constexpr uint32_t kCubin = 2;
  const std::string start("\x50\xED\x55\xBA\x01\x00\x10\x00", 8);
  std::set<uint32_t> found;
  for (size_t at = library.find(start); at != std::string::npos; at = library.find(start, at + 1)) {
    for (size_t image = at + 16; image < at + 16 + word(at + 8); image += word(image + 4) + word(image + 8)) {
      if ((word(image) & 0xffff) == kCubin) found.insert(word(image + 28));
    }
  }
  return found;
}

TEST(HelperKernels, AreNativeOnEveryMajorArchitecture) {
  if (CUDA_VERSION < 12080) GTEST_SKIP() << "this toolkit knows no Blackwell";
  EXPECT_THAT(native_architectures(read_file(built("lib/libfftune.so.0"), 1 << 30)),
              testing::IsSupersetOf({75, 80, 90, 100, 120}));
}

}  // namespace
}  // namespace fftune
