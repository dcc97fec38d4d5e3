// Quod does not model assembly, so it leaves the check after it open, and says why.

int lowest_bit_name(unsigned word) {
    static const char names[32] = "0123456789abcdefghijklmnopqrstu";
    unsigned index;
    __asm__("bsf %1, %0" : "=r"(index) : "r"(word | 1u << 30));
    return names[index];
}
