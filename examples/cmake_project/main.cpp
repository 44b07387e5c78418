// Ordinary C++: only kernels.cpp is compiled for devices.
#include "kernels.hpp"

#include <iostream>

int main() { std::cout << "|(3, 4, 12)| = " << norm({3, 4, 12}) << '\n'; }
