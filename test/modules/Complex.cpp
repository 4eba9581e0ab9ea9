// SPDX-License-Identifier: MPL-2.0
// Complex halves, their matrices and Fourier transforms, beside double.

#include <Half/Tensor>

#include "Support.h"

#include <Eigen/Householder>
#include <Eigen/Jacobi>
#include <unsupported/Eigen/FFT>

namespace test {
namespace {

using Wide = std::complex<double>;
using ComplexMatrix = Eigen::Matrix<Complex, Dynamic, Dynamic>;
using ComplexVector = Eigen::Matrix<Complex, Dynamic, 1>;

bool isNearest(const Complex& z, const Wide& exact, double slack = 1e-9) {
  const auto agrees = [&](half part, double value) {
    return roundsFrom(part, value, slack) || (part == 0 && std::fabs(value) < 1e-9);
  };
  return agrees(z.real(), exact.real()) && agrees(z.imag(), exact.imag());
}

TEST_CASE("complex arithmetic is rounded once in each part, over the whole range") {
  const Complex large(half(300), half(400));
  CHECK(large / Complex(half(300), half(400)) == Complex(half(1)));
  CHECK(std::abs(large) == 500);

  Generator random(1);
  Index wrong = 0;
  Eigen::Matrix<half, 4, 1> parts;
  for (int i = 0; i < 20000; ++i) {
    random.fillBits(parts);
    const Complex a(parts(0), parts(1)), b(parts(2), parts(3));
    const Wide x = exactly(a), y = exactly(b);
    wrong += !isNearest(a * b, x * y) + !isNearest(a / b, x * conj(y) / norm(y)) + !isNearest(sqrt(a), sqrt(x));
    wrong += !roundsFrom(abs(a), abs(x)) + !isNearest(Eigen::numext::sqrt(a), sqrt(x));
  }
  CHECK(wrong == 0);
}

TEST_CASE("complex matrices multiply, reduce and cast") {
  const Wide z(3, 4);
  const ComplexMatrix a = ComplexMatrix::Constant(3000, 2, Complex(half(3), half(4))), large = a * half(64);
  CHECK(isNearest(a.sum(), 6000.0 * z));
  CHECK(isNearest(large.mean(), 64.0 * z));
  CHECK(isNearest(large.colwise().mean()(1), 64.0 * z));
  CHECK(roundsFrom(large.norm(), 320 * std::sqrt(6000)));
  CHECK(large.cwiseAbs()(0, 0) == 320);
  CHECK(isNearest(a.col(0).head(2500).dot(a.col(1).head(2500)), 62500));
  CHECK(isNearest(ComplexMatrix(a.adjoint() * a / half(8))(0, 1), 75000.0 / 8));
  CHECK(isNearest(ComplexMatrix(Matrix::Ones(1, 3000) * a)(0, 1), 3000.0 * z));
  ComplexMatrix gram = ComplexMatrix::Zero(2, 2);
  gram.selfadjointView<Eigen::Lower>().rankUpdate(a.adjoint(), Complex(0.5));
  gram.triangularView<Eigen::StrictlyUpper>() = a.topRows(2500).transpose() * a.topRows(2500);
  CHECK((isNearest(gram(1, 0), 37500) && isNearest(gram(0, 1), 2500.0 * z * z)));
  CHECK(ComplexMatrix::Identity(2, 2).trace() == Complex(2));
  CHECK(a.cast<std::complex<float>>().cast<Complex>() == a);
}

TEST_CASE("complex reflections and rotations take a large vector to its length") {
  ComplexVector x(2);
  x << Complex(0, 300), Complex(240, 320);
  ComplexVector essential(1), workspace(1), reflected = x, rotated = x;
  Eigen::Matrix<Complex, 1, Dynamic> row = x.adjoint();
  Complex tau;
  half beta;
  x.makeHouseholder(essential, tau, beta);
  CHECK(beta == -500);
  reflected.applyHouseholderOnTheLeft(essential, tau, workspace.data());
  row.applyHouseholderOnTheRight(essential, conj(tau), workspace.data());
  Eigen::JacobiRotation<Complex> rotation;
  rotation.makeGivens(x(0), x(1));
  rotated.applyOnTheLeft(0, 1, rotation.adjoint());
  for (const ComplexVector& image : {reflected, ComplexVector(row.adjoint()), rotated}) {
    CHECK(std::fabs(abs(exactly(image(0))) - 500) < 1);
    CHECK(abs(exactly(image(1))) < 1);
  }
  CHECK(!x.isMuchSmallerThan(x));
}

TEST_CASE("Eigen::FFT works in float inside") {
  Eigen::FFT<half> fft;
  std::vector<Complex> bins;
  fft.fwd(bins, std::vector<half>(4096, half(0.5)));
  CHECK(bins[0] == Complex(half(2048)));
  CHECK(std::count(bins.begin(), bins.end(), Complex()) == 4095);

  Generator random(2);
  for (const Index size : {6, 97, 360}) {
    // Before it is scaled, the inverse overflows half.
    const Vector x = uniform<Vector>(random, size, 1, -1000, 1000);
    const ComplexVector spectrum = fft.fwd(x);
    Wide exact = 0;
    for (Index i = 0; i < size; ++i)
      exact += std::polar(1.0, -2 * M_PI * static_cast<double>(i) / size) * valueOf(x(i));
    CHECK(isNearest(spectrum(1), exact, 1e-4));
    Vector back;
    back = fft.inv(spectrum);
    CHECK(relativeError(exactly(back), exactly(x)) < 5e-4);
  }
}

TEST_CASE("tensors are transformed and reduced wide") {
  Eigen::Tensor<half, 1> x(5000);
  x.setConstant(half(0.5));
  const Eigen::array<int, 1> axes{0};
  const Eigen::Tensor<Complex, 1> spectrum = x.fft<Eigen::BothParts, Eigen::FFT_FORWARD>(axes);
  CHECK(spectrum(0).real() == 2500);
  CHECK(abs(spectrum(77)) < 0.01);
  const Eigen::Tensor<half, 1> back = spectrum.fft<Eigen::RealPart, Eigen::FFT_REVERSE>(axes);
  CHECK(back(4321) == 0.5);

  Eigen::Tensor<Complex, 1> ones(5000);
  ones.setConstant(Complex(half(0), half(1)));
  CHECK(isNearest(Eigen::Tensor<Complex, 0>(ones.sum())(), Wide(0, 5000)));
  CHECK(isNearest(Eigen::Tensor<Complex, 1>(ones.cumsum(0))(4999), Wide(0, 5000)));
  const Eigen::array<Eigen::IndexPair<int>, 1> pairs{Eigen::IndexPair<int>(0, 0)};
  CHECK(isNearest(Eigen::Tensor<Complex, 0>(ones.contract(ones, pairs))(), -5000));
}

}  // namespace
}  // namespace test
