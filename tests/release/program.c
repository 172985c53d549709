/* Usage: program TABLE [gpu]. Exits with 77 if it is asked to use a GPU and there is none. */
#include <cuda_runtime_api.h>
#include <fftune/fftune.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(test) ((test) ? (void)0 : fail(#test))

static void fail(const char* test) {
  fprintf(stderr, "not so: %s (%s)\n", test, fftune_last_error());
  exit(1);
}

/* What a program that is already compiled takes for granted. */
static void check_layout(void) {
  REQUIRE(sizeof(fftune_workload) == 128 && sizeof(fftune_options) == 128);
  REQUIRE(offsetof(fftune_workload, precision) == 4 && offsetof(fftune_workload, nz) == 8);
  REQUIRE(offsetof(fftune_workload, ny) == 16 && offsetof(fftune_workload, nx) == 24);
  REQUIRE(offsetof(fftune_workload, batch) == 32 && offsetof(fftune_workload, inplace) == 40);
  REQUIRE(offsetof(fftune_options, forbid_fallback) == 8 && offsetof(fftune_options, admit_rehearsed) == 12);
  const int numbers[] = {FFTUNE_R2C,
                         FFTUNE_C2R,
                         FFTUNE_C2C,
                         FFTUNE_IC2C,
                         FFTUNE_F32,
                         FFTUNE_F64,
                         FFTUNE_SOURCE_TUNED,
                         FFTUNE_SOURCE_COMPATIBLE,
                         FFTUNE_SOURCE_REHEARSED,
                         FFTUNE_SOURCE_CUFFT,
                         FFTUNE_OK,
                         FFTUNE_ERROR_ARGUMENT,
                         FFTUNE_ERROR_FILE,
                         FFTUNE_ERROR_NEWER_FORMAT,
                         FFTUNE_ERROR_NO_PLAN,
                         FFTUNE_ERROR_CUDA,
                         FFTUNE_ERROR_OUT_OF_MEMORY,
                         FFTUNE_ERROR_INTERNAL};
  const int released[] = {0, 1, 2, 3, 0, 1, 0, 1, 2, 3, 0, 1, 2, 3, 4, 5, 6, 7};
  REQUIRE(memcmp(numbers, released, sizeof released) == 0);
}

/* The spectrum of an impulse at the origin is the scale everywhere. */
static void transform_an_impulse(const fftune_table* table, int64_t side, int in_table) {
  fftune_workload workload;
  fftune_options options;
  memset(&workload, 0, sizeof workload);
  memset(&options, 0, sizeof options);
  REQUIRE(workload.reserved[0] == 0 && options.reserved[0] == 0);
  workload.nz = workload.ny = workload.nx = side;
  options.scale = 0.5;
  fftune_plan* plan = NULL;
  REQUIRE(fftune_plan_create(table, &workload, &options, &plan) == FFTUNE_OK);
  struct cudaDeviceProp gpu;
  REQUIRE(cudaGetDeviceProperties(&gpu, 0) == cudaSuccess);
  REQUIRE((fftune_plan_source(plan) != FFTUNE_SOURCE_CUFFT) == (in_table && gpu.major == 9));
  REQUIRE(in_table || fftune_plan_is_miss(plan));
  puts(fftune_plan_describe(plan));

  const size_t bytes = 8 * side * side * (side / 2 + 1);
  const size_t extra = fftune_plan_workspace_size(plan);
  const float one = 1;
  float last[2] = {0, 1};
  char* memory = NULL;
  REQUIRE(cudaMalloc((void**)&memory, 2 * bytes + extra) == cudaSuccess);
  cudaMemset(memory, 0, bytes);
  cudaMemcpy(memory, &one, sizeof one, cudaMemcpyHostToDevice);
  REQUIRE(fftune_execute(plan, memory, memory + bytes, memory + 2 * bytes, extra, NULL) == FFTUNE_OK);
  cudaMemcpy(last, memory + 2 * bytes - sizeof last, sizeof last, cudaMemcpyDeviceToHost);
  REQUIRE((last[0] - 0.5) * (last[0] - 0.5) + last[1] * last[1] < 1e-12);
  fftune_plan_destroy(plan);
  cudaFree(memory);
}

int main(int count, char** arguments) {
  check_layout();
  fftune_workload parsed;
  REQUIRE(fftune_workload_parse("ic2c-f64-6x10-b3-inplace", &parsed) == FFTUNE_OK);
  REQUIRE(parsed.kind == FFTUNE_IC2C && parsed.precision == FFTUNE_F64 && parsed.nz == 1 && parsed.ny == 6);
  REQUIRE(parsed.nx == 10 && parsed.batch == 3 && parsed.inplace == 1);
  REQUIRE(fftune_workload_parse("r2c-f32-0", &parsed) == FFTUNE_ERROR_ARGUMENT);

  fftune_table* table = NULL;
  REQUIRE(fftune_table_open_memory("text", 4, &table) == FFTUNE_ERROR_FILE && table == NULL);
  REQUIRE(fftune_table_open(arguments[1], &table) == FFTUNE_OK);
  int gpus = 0;
  if (count > 2 && (cudaGetDeviceCount(&gpus) != cudaSuccess || gpus == 0)) return 77;
  if (count > 2) {
    transform_an_impulse(table, 16, 1);
    transform_an_impulse(table, 14, 0);
  }
  fftune_table_close(table);
  return 0;
}
