#pragma once

/// The version of Lamina as one number for `#if`: 10000 * major + 100 * minor + patch. Version 0.2.0 is 200.
/// Version 0.1.0 does not define it.
#define LAMINA_VERSION 200
