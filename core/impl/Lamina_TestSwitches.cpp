#include "core/impl/Lamina_TestSwitches.hpp"

namespace Lamina::Impl {

TestSwitches test_switches;

bool tests_want_portable() { return test_switches.portable; }
bool tests_want_gpu_schedule() { return test_switches.gpu_schedule; }
bool tests_want_staging() { return test_switches.staging; }
bool tests_want_wide_warps() { return test_switches.wide_warps; }

}  // namespace Lamina::Impl
