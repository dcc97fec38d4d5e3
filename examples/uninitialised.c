// One suffix is missing from the switch, so `scale` may be read before it is written.

unsigned long long bytes(unsigned count, char suffix) {
    unsigned long long scale;
    if (suffix != 'k' && suffix != 'M' && suffix != 'G')
        return count;
    switch (suffix) {
    case 'k':
        scale = 1ULL << 10;
        break;
    case 'M':
        scale = 1ULL << 20;
        break;
    }
    return count * scale;
}
