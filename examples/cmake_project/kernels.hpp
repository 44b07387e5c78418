#pragma once

#include <vector>

/// The vector's length, computed on the default device.
float norm(const std::vector<float> &);
