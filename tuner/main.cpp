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
  add_plans_command(line);
  return line.run(add_run_command(line, count, arguments), arguments);
}

// The path is wrong, and not the machine.
bool blames_the_path(const std::error_code& code) {
  using enum std::errc;
  constexpr std::array kCauses{
      no_such_file_or_directory, not_a_directory,       is_a_directory,    file_exists,
      permission_denied,         read_only_file_system, filename_too_long, too_many_symbolic_link_levels};
  return std::ranges::any_of(kCauses, [&](std::errc cause) { return code == cause; });
}

int complain(const std::string& message, bool bad_input) {
  std::cerr << "fftune: " << message << '\n';
  return bad_input ? kBadInput : kFailed;
}

}  // namespace
}  // namespace fftune

int main(int count, char** arguments) {
  using namespace fftune;
  std::signal(SIGXFSZ, SIG_IGN);  // a file size limit is then an error, as a full disk is
  try {
    return run(count, arguments);
  } catch (const Failure& failure) {
    const fftune_status status = failure.status();
    return complain(failure.what(), status == FFTUNE_ERROR_ARGUMENT || status == FFTUNE_ERROR_FILE ||
                                        status == FFTUNE_ERROR_NEWER_FORMAT);
  } catch (const std::filesystem::filesystem_error& error) {
    return complain(error.path1().string() + ": " + error.code().message(), blames_the_path(error.code()));
  } catch (const std::system_error& error) {
    return complain(error.what(), blames_the_path(error.code()));
  } catch (const std::bad_alloc&) {
    return complain("out of memory on the host; free some, or raise this job's limit", false);
  } catch (const std::exception& error) {
    return complain(error.what(), false);
  }
}
