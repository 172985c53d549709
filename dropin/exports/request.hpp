// A call of one of cuFFT's functions, and how to read those that describe a transform.
#pragma once

#include <array>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>

#include "dropin/serving/layout.hpp"

namespace fftune {

// cuFFT takes only integers and pointers, each of which travels in one register or stack slot. So one
// signature carries every call, whichever version's header the program saw. The words past a call's last are
// junk.
using Word = uintptr_t;
using Function = cufftResult (*)(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word,
                                 Word, Word, Word);

struct Request {
  Function real = nullptr;
  std::array<Word, 16> words{};

  cufftResult forward() const { return std::apply(real, words); }

  template <class T>
  T at(size_t index) const {
    if constexpr (std::is_pointer_v<T>) {
      return reinterpret_cast<T>(words.at(index));
    } else if constexpr (sizeof(T) < sizeof(Word)) {
      return static_cast<T>(static_cast<int>(words.at(index)));  // the upper half is junk too
    } else {
      return static_cast<T>(words.at(index));
    }
  }

  // Calls `reader` with the arguments from `first` on.
  template <class Result, class... Arguments>
  Result read(Result (*reader)(Arguments...), size_t first) const {
    return [&]<size_t... I>(std::index_sequence<I...>) {
      return reader(at<Arguments>(first + I)...);
    }(std::index_sequence_for<Arguments...>{});
  }
};

struct Described {
  Layout layout;
  size_t* work_size = nullptr;  // junk for cufftPlan*, which have no such argument
};

inline Described line(int n, cufftType type, int batch, size_t* size) { return {{type, {n}, batch}, size}; }

inline Described plane(int ny, int nx, cufftType type, size_t* size) { return {{type, {ny, nx}}, size}; }

inline Described volume(int nz, int ny, int nx, cufftType type, size_t* size) {
  return {{type, {nz, ny, nx}}, size};
}

template <class Int>
Described many(int rank, const Int* n, const Int* inembed, Int istride, Int idist, const Int* onembed,
               Int ostride, Int odist, cufftType type, Int batch, size_t* size) {
  const auto list = [&](const Int* first) {
    return std::vector<int64_t>(first, first ? first + rank : first);
  };
  return {{type, list(n), batch, {list(inembed), istride, idist}, {list(onembed), ostride, odist}}, size};
}

inline Described many_typed(int rank, const long long* n, const long long* inembed, long long istride,
                            long long idist, cudaDataType in, const long long* onembed, long long ostride,
                            long long odist, cudaDataType out, long long batch, size_t* size,
                            cudaDataType execution) {
  Described described =
      many(rank, n, inembed, istride, idist, onembed, ostride, odist, CUFFT_C2C, batch, size);
  described.layout.type = transform_type(in, out, execution);
  return described;
}

}  // namespace fftune
