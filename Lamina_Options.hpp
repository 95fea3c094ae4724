// The examples of release 0.1.0 include this name, and so do programs that began as copies of them.
#pragma once

#include "formats/Lamina_Options.hpp"
