#include "kernels/source.hpp"

#include "kernels/embedded.hpp"

namespace fftune {
namespace {

std::string with_headers(std::string kernel, std::string_view DeviceHeader::* form) {
  for (const DeviceHeader& header : {kHostThreadHeader, kPreludeHeader, kBulkHeader, kClusterHeader,
                                     kMatrixHeader, kVocabularyHeader, kOperandsHeader}) {
    for (size_t at = 0; (at = kernel.find(header.line, at)) != std::string::npos;)
      kernel.replace(at, header.line.size(), header.*form);
  }
  return kernel;
}

}  // namespace

std::string gpu_source(const std::string& kernel) { return with_headers(kernel, &DeviceHeader::gpu); }

std::string host_source(const std::string& kernel) {
  constexpr const char* kEntry =
      "extern \"C\" void fftune_host_entry(HostThread* thread, const void* words) {\n"
      "  call_kernel(fftune_pass, thread, words);\n}\n";
  return with_headers(std::string(kHostThreadHeader.line) + kernel + kEntry, &DeviceHeader::host);
}

std::string with_digests_of_headers(const std::string& kernel) {
  return with_headers(kernel, &DeviceHeader::digest);
}

}  // namespace fftune
