/* libfftune: runs FFT plans, frozen into a table by `fftune campaign` or made on demand. Usable from C99. */
#ifndef FFTUNE_FFTUNE_H
#define FFTUNE_FFTUNE_H

/* NOLINTBEGIN(modernize-*): this header is C. */
#include <stddef.h>
#include <stdint.h>

#define FFTUNE_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

/* cudaStream_t points to this, so callers need no CUDA header to compile against fftune. */
struct CUstream_st;

typedef enum fftune_status {
  FFTUNE_OK = 0,
  FFTUNE_ERROR_ARGUMENT = 1,      /* a bad name, field, pointer or size */
  FFTUNE_ERROR_FILE = 2,          /* a file is unreadable, damaged or of another type */
  FFTUNE_ERROR_NEWER_FORMAT = 3,  /* a file needs a newer fftune */
  FFTUNE_ERROR_NO_PLAN = 4,       /* no entry applies, and cuFFT is forbidden or absent */
  FFTUNE_ERROR_CUDA = 5,          /* no usable GPU, or a CUDA or cuFFT call failed */
  FFTUNE_ERROR_OUT_OF_MEMORY = 6, /* on the host or the GPU */
  FFTUNE_ERROR_INTERNAL = 7
} fftune_status;

typedef enum fftune_kind {
  FFTUNE_R2C = 0,
  FFTUNE_C2R = 1,
  FFTUNE_C2C = 2,
  FFTUNE_IC2C = 3,
  FFTUNE_FILTER = 4, /* r2c, multiply and c2r as one plan; see fftune_execute_filter */
  FFTUNE_CFILTER = 5 /* the same for complex data */
} fftune_kind;

typedef enum fftune_precision { FFTUNE_F32 = 0, FFTUNE_F64 = 1 } fftune_precision;

typedef enum fftune_source {
  FFTUNE_SOURCE_TUNED = 0,      /* measured for this workload on this GPU model */
  FFTUNE_SOURCE_COMPATIBLE = 1, /* measured for another batch, or on another GPU of this architecture */
  FFTUNE_SOURCE_REHEARSED = 2,  /* compiled and checked on a host, never measured */
  FFTUNE_SOURCE_CUFFT = 3,
  FFTUNE_SOURCE_ON_DEMAND = 4 /* made, checked and briefly timed on this GPU model; see on_demand */
} fftune_source;

/* Why a plan is no better than it is. A later release may add values. */
typedef enum fftune_reason {
  FFTUNE_REASON_NONE = 0,           /* its kernels were tuned or made for this batch */
  FFTUNE_REASON_CUFFT_WON = 1,      /* in a race on this GPU model */
  FFTUNE_REASON_BEYOND_KERNELS = 2, /* no kernel of ours could serve, so tuning would not help */
  /* The rest say why no plan was made on demand. */
  FFTUNE_REASON_TURNED_OFF = 3, /* by the options or $FFTUNE_ON_DEMAND */
  FFTUNE_REASON_NOT_STORED = 4, /* the options admit only a plan that was made before */
  FFTUNE_REASON_TIME_SPENT = 5,
  FFTUNE_REASON_OUT_OF_MEMORY = 6,
  FFTUNE_REASON_PLANNING_FAILED = 7, /* for any other cause, such as an old driver or a missing planner */
  FFTUNE_REASON_NEAR_BATCH = 8       /* it has the kernels of a batch at most twice as large or small */
} fftune_reason;

/* Plans on demand take about a second to make, and are kept among the user's plans. */
typedef enum fftune_on_demand {
  FFTUNE_ON_DEMAND_NEVER = -1,
  /* Off, unless $FFTUNE_ON_DEMAND is positive; such a plan then reports FFTUNE_SOURCE_COMPATIBLE. */
  FFTUNE_ON_DEMAND_DEFAULT = 0,
  FFTUNE_ON_DEMAND_ALLOWED = 1,
  FFTUNE_ON_DEMAND_STORED = 2,   /* only those already made, as while capturing a graph */
  FFTUNE_ON_DEMAND_OWN_BATCH = 3 /* as ALLOWED, but even where a near batch has kernels: for much use */
} fftune_on_demand;

/* Zero the whole struct or use an initialiser, and set what you need: zero is each field's default. */
typedef struct fftune_workload {
  int32_t kind;       /* an fftune_kind */
  int32_t precision;  /* an fftune_precision */
  int64_t nz, ny, nx; /* real-space extent, slowest first; nx is required, the others default to 1 */
  int64_t batch;      /* default 1 */
  int64_t inplace;    /* 0 or 1 */
  /* An initialiser keeps one member of a union, so each member spans all of its union's words. */
  __extension__ union {
    int64_t reserved[10]; /* the words below */
    __extension__ struct {
      __extension__ union {
        /* Batch, z, y and x, in that side's elements; all zero is dense. That of a length of 1 is ignored.
         * Filters take none. */
        int64_t in_strides[4];
        __extension__ struct {
          int64_t from[3]; /* z, y and x of a filter's data, at the origin of a grid of zeros; default the
                              grid's */
          int64_t reserved_after_from;
        };
      };
      int64_t out_strides[4];
      int64_t real_factors; /* 1 if a filter's factors are real */
      int64_t reserved_last;
    };
  };
} fftune_workload;

typedef struct fftune_options {
  double scale;            /* multiplies the result; default 1 */
  int32_t forbid_fallback; /* non-zero: fail rather than use cuFFT */
  int32_t admit_rehearsed; /* non-zero: accept entries that never ran on a GPU */
  int32_t on_demand;       /* an fftune_on_demand */
  int32_t then_defaults;   /* non-zero: look in the default tables too; the given one wins ties */
  /* Non-zero, for a caller with an FFT of its own: a plan whose source is cuFFT is not built. It holds no GPU
   * memory and answers questions, but cannot be executed. */
  int32_t skip_fallback;
  int32_t reserved[25];
} fftune_options;

typedef enum fftune_type {
  FFTUNE_TYPE_F32 = 0,
  FFTUNE_TYPE_F64 = 1,
  FFTUNE_TYPE_C64 = 2, /* complex, of two f32 */
  FFTUNE_TYPE_C128 = 3,
  FFTUNE_TYPE_F16 = 4,
  FFTUNE_TYPE_BF16 = 5,
  FFTUNE_TYPE_BOOL = 6 /* one byte */
} fftune_type;

typedef enum fftune_layout {
  FFTUNE_DENSE = 0,   /* an array on the GPU, with the extents of the side on which its hook runs */
  FFTUNE_STRIDED = 1, /* the same with strides, of which 0 broadcasts */
  FFTUNE_ON_HOST = 2  /* one value in host memory, which is read during each call */
} fftune_layout;

/* Something that hooks name. Zero the whole struct or use an initialiser. */
typedef struct fftune_operand {
  const char* name;
  int32_t type;       /* an fftune_type */
  int32_t layout;     /* an fftune_layout */
  int64_t strides[5]; /* batch, field or component, z, y and x, in its elements */
  int32_t components; /* non-zero: `middle` sees an array of as many */
  int32_t reserved[9];
} fftune_operand;

/* Statements of CUDA C++ that run inside a plan, each of which may be NULL. Zero the whole struct or use an
 * initialiser. */
typedef struct fftune_hooks {
  const char* before; /* sets `value`, in place of an input */
  const char* middle; /* changes `value`, in place of a filter's factors */
  const char* after;  /* assigns operands, in place of an output */
  const fftune_operand* operands;
  size_t operand_count;
  int64_t reserved[3];
} fftune_hooks;

/* One of the operands that a workload is executed on. */
typedef struct fftune_array {
  int32_t type; /* an fftune_type */
  int32_t written;
  int64_t extents[5]; /* batch, field or component, z, y and x */
  int64_t strides[5]; /* in its elements; the batch's is 0 for factors */
  int64_t bytes;      /* gaps included */
  int32_t inplace;    /* 1 for an input and an output that are one pointer */
  int32_t on_host;
  int64_t reserved[3];
} fftune_array;

typedef struct fftune_table fftune_table;
typedef struct fftune_plan fftune_plan;

/* Reads a name such as "r2c-f32-96x96x144" or "c2r-f64-64x64x64-b3-inplace". It refuses what the struct
 * cannot hold: a basis, -keep, -fields, -adjoint, and -from on a transform. */
FFTUNE_API fftune_status fftune_workload_parse(const char* name, fftune_workload* out);
/* For any name, or a line of JSON with hooks: the operands of fftune_execute_with. `count` gets their number,
 * and `out` the first `capacity` of them. It needs no GPU. */
FFTUNE_API fftune_status fftune_workload_arrays(const char* name, fftune_array* out, size_t capacity,
                                                size_t* count);

/* A table is GPU code: trust it as you would a shared library. Opening one needs no GPU. */
FFTUNE_API fftune_status fftune_table_open(const char* path, fftune_table** out);
/* For a table linked into the program. The bytes are copied. */
FFTUNE_API fftune_status fftune_table_open_memory(const void* data, size_t bytes, fftune_table** out);
/* Plans outlive their table. NULL is ignored. */
FFTUNE_API void fftune_table_close(fftune_table* table);

/* Loads a plan for the current device. A NULL table means $FFTUNE_PLANS, then the user's plans, then the
 * installed tables. NULL options mean the defaults. */
FFTUNE_API fftune_status fftune_plan_create(const fftune_table* table, const fftune_workload* workload,
                                            const fftune_options* options, fftune_plan** out);
/* The same for any name, such as "r2c-f32-64x64x64-keep16x16x8-b128". `hooks` may be NULL, and
 * is copied. Code that does not compile is FFTUNE_ERROR_ARGUMENT. With hooks, plans on demand are allowed by
 * default. */
FFTUNE_API fftune_status fftune_plan_create_named(const fftune_table* table, const char* name,
                                                  const fftune_hooks* hooks, const fftune_options* options,
                                                  fftune_plan** out);
FFTUNE_API size_t fftune_plan_workspace_size(const fftune_plan* plan);
FFTUNE_API fftune_source fftune_plan_source(const fftune_plan* plan);
/* 1 if this workload was never tuned on this GPU model. 0 if it was, even where cuFFT won. */
FFTUNE_API int fftune_plan_is_miss(const fftune_plan* plan);
/* Unless it is NULL, `detail` gets the reason in words, which are valid as long as the plan. */
FFTUNE_API fftune_reason fftune_plan_reason(const fftune_plan* plan, const char** detail);
/* What was chosen and why, for people. Valid as long as the plan. */
FFTUNE_API const char* fftune_plan_describe(const fftune_plan* plan);

/* Enqueues one transform and returns; it can be captured into a graph. Concurrent calls may share a plan
 * but not a workspace. `in` and `out` need scalar alignment, the workspace none. In place, they are equal. */
FFTUNE_API fftune_status fftune_execute(const fftune_plan* plan, const void* in, void* out, void* workspace,
                                        size_t workspace_bytes, struct CUstream_st* stream);
/* The same for a filter: out = scale * crop(inverse(factors * forward(pad(in)))). `factors` has the layout of
 * one item's spectrum and scalar alignment. It is read on each call, never written, and need not be
 * Hermitian. Each of these two functions refuses the other's plans. */
FFTUNE_API fftune_status fftune_execute_filter(const fftune_plan* plan, const void* in, const void* factors,
                                               void* out, void* workspace, size_t workspace_bytes,
                                               struct CUstream_st* stream);
/* The same for any plan. The operands are `in` unless there is `before`; a filter's factors unless there is
 * `middle`; `out` unless there is `after`; then those that the hooks declare. */
FFTUNE_API fftune_status fftune_execute_with(const fftune_plan* plan, void* const* operands, size_t count,
                                             void* workspace, size_t workspace_bytes,
                                             struct CUstream_st* stream);
/* A plan must outlive its enqueued work and the graphs that captured it. It may outlive its
 * context, but only to be destroyed. NULL is ignored. */
FFTUNE_API void fftune_plan_destroy(fftune_plan* plan);

/* The message of this thread's last failed call. */
FFTUNE_API const char* fftune_last_error(void);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
