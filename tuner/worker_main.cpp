// fftune-worker: serves the fftune command over the socket that is its standard input.
#include <sys/resource.h>
#include <unistd.h>

#include "harness/worker/worker.hpp"

int main() {
  const rlimit no_core{0, 0};  // a candidate that crashes is routine
  setrlimit(RLIMIT_CORE, &no_core);
  fftune::serve_requests(STDIN_FILENO);
}
