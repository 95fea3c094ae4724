// Minimises a smooth function of a few numbers by the BFGS method, from its values and gradients.
#pragma once

#include <algorithm>
#include <cmath>
#include <valarray>
#include <vector>

using Point = std::valarray<double>;

struct ValueAndGradient {
  double value;  // infinite where the function is not defined
  Point gradient;
};

struct Minimum {
  Point point;
  ValueAndGradient there;
  int evaluations = 1;
  bool converged = false;
};

// It has converged when no element of the gradient is above `tolerance`.
template <class Function>
Minimum minimise(const Function& function, const Point& start, double tolerance, int most_evaluations) {
  const std::size_t size = start.size();
  Minimum best{start, function(start)};
  std::vector<Point> inverse_hessian(size, Point(size));
  for (std::size_t i = 0; i < size; ++i) inverse_hessian[i][i] = 1;
  const auto times_inverse_hessian = [&](const Point& vector) {
    Point product(size);
    for (std::size_t i = 0; i < size; ++i) product[i] = (inverse_hessian[i] * vector).sum();
    return product;
  };

  while (std::isfinite(best.there.value) && best.evaluations < most_evaluations) {
    best.converged = std::abs(best.there.gradient).max() <= tolerance;
    if (best.converged) break;
    Point step = -times_inverse_hessian(best.there.gradient);
    step /= std::max(1.0, std::abs(step).max());

    // Near the minimum the values differ only by their rounding errors, which must not refuse a step.
    const double slack = 1e-10 * std::abs(best.there.value);
    ValueAndGradient next = function(best.point + step);
    for (; !(next.value <= best.there.value + 1e-4 * (step * best.there.gradient).sum() + slack);
         next = function(best.point + step)) {
      if (++best.evaluations >= most_evaluations) return best;
      step /= 3;
    }
    ++best.evaluations;

    const Point change = next.gradient - best.there.gradient, image = times_inverse_hessian(change);
    if (const double curvature = (step * change).sum(); curvature > 0) {
      const double factor = 1 + (change * image).sum() / curvature;
      for (std::size_t i = 0; i < size; ++i)
        inverse_hessian[i] += (factor * step[i] * step - step[i] * image - image[i] * step) / curvature;
    }
    best.point += step;
    best.there = next;
  }
  return best;
}
