/* Calls the fake cuFFT and prints what it answers, with sizes on standard error. With an argument, it
 * crashes. */
#include <cufftXt.h>
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>

#ifdef OPEN_BY_NAME
#define FUNCTION(name) ((__typeof__(&name))dlsym(dlopen("libcufft.so.12", RTLD_NOW), #name))
#else
#define FUNCTION(name) name
#endif
#define CALL(name, ...) printf(#name " gave %d\n", FUNCTION(name)(__VA_ARGS__))

static void interleaved(cudaDataType type, void* in, void* out) {
  long long shape[] = {20, 30};
  cufftHandle plan = 0;
  size_t size = 0;
  CALL(cufftCreate, &plan);
  CALL(cufftXtMakePlanMany, plan, 2, shape, shape, 5, 1, type, shape, 1, 600, type, 5, &size, type);
  fprintf(stderr, "size %zu\n", size);
  CALL(cufftXtExec, plan, in, out, CUFFT_INVERSE);
  CALL(cufftDestroy, plan);
}

int main(int count, char** arguments) {
  (void)arguments;
  void* in = (void*)0x100000;
  void* out = (void*)0x200000;
  cufftHandle plan = 0;
  size_t size = 0;
  CALL(cufftEstimate2d, 8, 16, CUFFT_Z2D, &size);
  fprintf(stderr, "size %zu\n", size);
  CALL(cufftPlan3d, &plan, 0, 6, 8, CUFFT_R2C);
  CALL(cufftExecR2C, 77, in, out);
  CALL(cufftPlan3d, &plan, 4, 6, 8, CUFFT_R2C);
  for (int i = 0; i < 3; ++i) CALL(cufftExecR2C, plan, in, out);
  CALL(cufftExecR2C, plan, in, in);
  CALL(cufftXtSetCallback, plan, in, CUFFT_CB_LD_REAL, out);
  CALL(cufftExecR2C, plan, in, out);
  CALL(cufftPlan3d, &plan, 9, 9, 9, CUFFT_C2C);
  interleaved(CUDA_C_32F, in, out);
  interleaved(CUDA_C_16F, in, out);
  if (count > 1) raise(SIGKILL);
  return 0;
}
