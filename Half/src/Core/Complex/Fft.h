// SPDX-License-Identifier: MPL-2.0
// Eigen::FFT on halves: the transform and its scaling run in float, and the result is rounded once.

#ifndef HALF_CORE_COMPLEX_FFT_H
#define HALF_CORE_COMPLEX_FFT_H

#include <Eigen/Core>
#include <algorithm>
#include <vector>

#include "Coefficients.h"

namespace Eigen {

template <class Scalar, class Implementation>
class FFT;
template <class Source, class Transform>
struct fft_inv_proxy;

/// `Backend` is kissfft, FFTW or whichever else the program chose.
template <template <class> class Backend>
class FFT<Half::half, Backend<Half::half>> {
  using Wide = FFT<float, Backend<float>>;

 public:
  using impl_type = Backend<float>;
  using Index = Eigen::Index;
  using Scalar = Half::half;
  using Complex = std::complex<Scalar>;
  using Flag = typename Wide::Flag;
  static constexpr Flag Default = Wide::Default, Unscaled = Wide::Unscaled, HalfSpectrum = Wide::HalfSpectrum,
                        Speedy = Wide::Speedy;

  FFT(const impl_type& backend = impl_type(), Flag flags = Default) : wide_(backend, flags) {}

  bool HasFlag(Flag flag) const { return wide_.HasFlag(flag); }
  void SetFlag(Flag flag) { wide_.SetFlag(flag); }
  void ClearFlag(Flag flag) { wide_.ClearFlag(flag); }
  impl_type& impl() { return wide_.impl(); }

  // In each of these, the samples may be real or complex.

  template <class Sample>
  void fwd(Complex* spectrum, const Sample* samples, Index size) {
    const auto bins = fwd(Column<Sample>::Map(samples, size));
    std::copy(bins.data(), bins.data() + bins.size(), spectrum);
  }

  template <class Sample>
  void fwd(std::vector<Complex>& spectrum, const std::vector<Sample>& samples) {
    const auto bins = fwd(mapOf(samples));
    spectrum.assign(bins.data(), bins.data() + bins.size());
  }

  template <class Spectrum, class Samples>
  void fwd(MatrixBase<Spectrum>& spectrum, const MatrixBase<Samples>& samples, Index size = -1) {
    spectrum = fwd(samples, size);
  }

  template <class Samples>
  auto fwd(const MatrixBase<Samples>& samples, Index size = -1) {
    auto padded = widen(samples);
    if (size > 0) padded.conservativeResizeLike(decltype(padded)::Zero(size));
    Column<typename Wide::Complex> bins;
    wide_.fwd(bins, padded);
    return Half::internal::rounded(bins);
  }

  template <class Sample>
  void inv(Sample* samples, const Complex* spectrum, Index size) {
    // Real samples need only the first half of the spectrum, which may be all that there is.
    const auto bins = widen(Column<std::complex<typename NumTraits<Sample>::Real>>::Map(
        spectrum, NumTraits<Sample>::IsComplex ? size : size / 2 + 1));
    Column<Half::internal::WithParts<float, Sample>> values(size);
    wide_.inv(values.data(), bins.data(), size);
    Column<Sample>::Map(samples, size) = Half::internal::rounded(values);
  }

  template <class Sample>
  void inv(std::vector<Sample>& samples, const std::vector<Complex>& spectrum, Index size = -1) {
    const auto values = inverse<Sample>(mapOf(spectrum), size);
    samples.assign(values.data(), values.data() + values.size());
  }

  template <class Samples, class Spectrum>
  void inv(MatrixBase<Samples>& samples, const MatrixBase<Spectrum>& spectrum, Index size = -1) {
    samples = inverse<typename Samples::Scalar>(spectrum, size);
  }

  /// As Eigen's, this leaves it to the destination whether the samples are real.
  template <class Spectrum>
  auto inv(const MatrixBase<Spectrum>& spectrum, Index size = -1) {
    return fft_inv_proxy<MatrixBase<Spectrum>, FFT>(spectrum, *this, size);
  }

 private:
  template <class T>
  using Column = Matrix<T, Dynamic, 1>;

  template <class T>
  static auto mapOf(const std::vector<T>& values) {
    return Column<T>::Map(values.data(), static_cast<Index>(values.size()));
  }

  template <class Vector>
  static auto widen(const MatrixBase<Vector>& vector) {
    using T = Half::internal::WithParts<float, typename Vector::Scalar>;
    return Column<T>(vector.template cast<T>());
  }

  template <class Sample, class Spectrum>
  Column<Sample> inverse(const MatrixBase<Spectrum>& spectrum, Index size) {
    Column<Half::internal::WithParts<float, Sample>> values;
    wide_.inv(values, widen(spectrum), size);
    return Half::internal::rounded(values);
  }

  Wide wide_;
};

}  // namespace Eigen

#endif  // HALF_CORE_COMPLEX_FFT_H
