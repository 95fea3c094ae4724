// A Lamina::Matrix as a PETSc shell matrix on one process, and an Operator as a shell preconditioner. PETSc's vectors
// stay on the host: they are used in place where the matrix is there too, and otherwise copied for each product.
#pragma once

#include <petscpc.h>

#include <Lamina.hpp>

class ShellMatrix {
 public:
  using Scalar = std::conditional_t<std::is_same_v<PetscScalar, PetscReal>, PetscReal, Kokkos::complex<PetscReal>>;

  explicit ShellMatrix(const Lamina::Matrix<Scalar>& A) : A_(A) {}

  // This object must outlive the Mat.
  PetscErrorCode create(Mat* shell) {
    using Operation = void (*)();
    PetscFunctionBeginUser;
    PetscCall(MatCreateShell(PETSC_COMM_SELF, A_.rows(), A_.cols(), A_.rows(), A_.cols(), this, shell));
    PetscCall(MatShellSetOperation(*shell, MATOP_MULT, reinterpret_cast<Operation>(&multiply<Lamina::Op::none>)));
    PetscCall(MatShellSetOperation(*shell, MATOP_MULT_TRANSPOSE,
                                   reinterpret_cast<Operation>(&multiply<Lamina::Op::transpose>)));
    PetscCall(MatShellSetOperation(*shell, MATOP_GET_DIAGONAL, reinterpret_cast<Operation>(&get_diagonal)));
    PetscFunctionReturn(0);
  }

  // Makes `pc` apply M. This object must outlive it too.
  PetscErrorCode precondition_with(const Lamina::Operator<Scalar>& M, PC pc) {
    PetscFunctionBeginUser;
    M_ = M;
    PetscCall(PCSetType(pc, PCSHELL));
    PetscCall(PCShellSetContext(pc, this));
    PetscCall(PCShellSetApply(pc, &precondition));
    PetscFunctionReturn(0);
  }

 private:
  using Exec = Kokkos::DefaultExecutionSpace;
  using Vector = Kokkos::View<Scalar*, Exec>;
  using HostVector = Kokkos::View<Scalar*, Kokkos::HostSpace>;

  template <Lamina::Op op>
  static PetscErrorCode multiply(Mat shell, Vec x, Vec y) {
    ShellMatrix* self = nullptr;
    PetscFunctionBeginUser;
    PetscCall(MatShellGetContext(shell, &self));
    PetscCall(self->map(
        x, y, [&](const Vector& in, const Vector& out) { Lamina::spmv(Exec(), op, 1, self->A_, in, 0, out); }));
    PetscFunctionReturn(0);
  }

  static PetscErrorCode precondition(PC pc, Vec x, Vec y) {
    ShellMatrix* self = nullptr;
    PetscFunctionBeginUser;
    PetscCall(PCShellGetContext(pc, &self));
    PetscCall(self->map(x, y, [&](const Vector& in, const Vector& out) { Lamina::apply(Exec(), self->M_, in, out); }));
    PetscFunctionReturn(0);
  }

  static PetscErrorCode get_diagonal(Mat shell, Vec d) {
    ShellMatrix* self = nullptr;
    PetscFunctionBeginUser;
    PetscCall(MatShellGetContext(shell, &self));
    PetscCall(self->compute(d, [&](const Vector& result) { Lamina::diagonal(Exec(), self->A_, result); }));
    PetscFunctionReturn(0);
  }

  // Calls `call` with the elements of x, and with those of y to write.
  template <class Call>
  PetscErrorCode map(Vec x, Vec y, const Call& call) {
    PetscInt size = 0;
    const PetscScalar* data = nullptr;
    PetscFunctionBeginUser;
    PetscCall(VecGetLocalSize(x, &size));
    PetscCall(VecGetArrayRead(x, &data));
    PetscCall(compute(y, [&](const Vector& result) {
      const Vector input = within_reach(data, size, input_);
      if (!in_place) Kokkos::deep_copy(input, on_host(data, size));
      call(input, result);
    }));
    PetscCall(VecRestoreArrayRead(x, &data));
    PetscFunctionReturn(0);
  }

  // Calls `fill` to write the elements of y. It catches exceptions, since they must not pass through PETSc's C code.
  template <class Fill>
  PetscErrorCode compute(Vec y, const Fill& fill) {
    PetscInt size = 0;
    PetscScalar* data = nullptr;
    PetscFunctionBeginUser;
    PetscCall(VecGetLocalSize(y, &size));
    PetscCall(VecGetArrayWrite(y, &data));
    try {
      const Vector result = within_reach(data, size, result_);
      fill(result);
      if (!in_place) Kokkos::deep_copy(on_host(data, size), result);
      Exec().fence();
    } catch (const std::exception& error) {
      SETERRQ(PETSC_COMM_SELF, PETSC_ERR_LIB, "%s", error.what());
    }
    PetscCall(VecRestoreArrayWrite(y, &data));
    PetscFunctionReturn(0);
  }

  static HostVector on_host(const PetscScalar* data, PetscInt size) {
    return HostVector(reinterpret_cast<Scalar*>(const_cast<PetscScalar*>(data)), size);
  }

  // Returns a View of PETSc's array if the matrix is on the host, and otherwise `buffer`, resized to match.
  static Vector within_reach(const PetscScalar* data, PetscInt size, Vector& buffer) {
    if (in_place) return Vector(on_host(data, size).data(), size);
    if (static_cast<PetscInt>(buffer.size()) != size) buffer = Vector("ShellMatrix::buffer", size);
    return buffer;
  }

  static constexpr bool in_place = std::is_same_v<Exec::memory_space, Kokkos::HostSpace>;

  Lamina::Matrix<Scalar> A_;
  Lamina::Operator<Scalar> M_;
  Vector input_;
  Vector result_;
};
