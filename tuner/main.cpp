// The fftune command: its parts and its exit codes.
#include <csignal>
#include <iostream>

#include "kernels/embedded.hpp"
#include "runtime/support/failure.hpp"
#include "tuner/commands/command_line.hpp"

namespace fftune {
namespace {

int run(int count, char** arguments) {
  CommandLine line("fftune " FFTUNE_VERSION ", kernels " + std::string(kGeneratorDigest));
  add_tuning_commands(line);
  add_gpu_commands(line);
  add_file_commands(line);
  return line.run(count, arguments);
}

int exit_code(fftune_status status) {
  return status == FFTUNE_ERROR_ARGUMENT || status == FFTUNE_ERROR_FILE || status == FFTUNE_ERROR_NEWER_FORMAT
             ? kBadInput
             : kFailed;
}

}  // namespace
}  // namespace fftune

int main(int count, char** arguments) {
  std::signal(SIGXFSZ, SIG_IGN);  // a file size limit is then an error, as a full disk is
  try {
    return fftune::run(count, arguments);
  } catch (const std::exception& error) {
    std::cerr << "fftune: " << error.what() << '\n';
    const auto* failure = dynamic_cast<const fftune::Failure*>(&error);
    return failure ? fftune::exit_code(failure->status()) : fftune::kFailed;
  }
}
