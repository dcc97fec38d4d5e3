// options: --checks +unsigned-wrap,+conversion --function length --function narrow --function later
unsigned length(unsigned start, unsigned end) {
    if (start == 7) return end - start; // refuted: unsigned-wrap
    return end > start ? end - start : -1u; // proved: unsigned-wrap
}

char narrow(int x) {
    if (x >= 0 && x < 100) return x; // proved: conversion
    unsigned char sum = 200;
    if (x == 100) sum += x; // refuted: conversion
    return (signed char)x; // refuted: conversion
}

// The execution goes on after a wrap, so what follows from it is still found.
int later(unsigned x) {
    unsigned next = x + 1; // refuted: unsigned-wrap
    return 10 / next > 1; // refuted: division
}
