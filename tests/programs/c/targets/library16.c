// options: --target avr
// options: --target msp430
// options: --target mips
unsigned __attribute__((mode(SI))) htonl(unsigned __attribute__((mode(SI))));
int *__errno_location(void);

int main(void) {
    char text[24], *copy;
    assert(snprintf(text, sizeof text, "%5d|%lx|%s", -12, 0x12345678L, "ab") == 17); // proved: assert
    assert(!strcmp(text, "  -12|12345678|ab")); // proved: assert
    assert(snprintf(text, sizeof text, "%*ld", 7, 70000L) == 7 && text[2] == '7'); // proved: assert
    assert(strtol("99999999999", 0, 10) == 2147483647 && *__errno_location() == 34); // proved: assert
    assert(isdigit('7') && toupper('a') == 'A' && abs(-3) == 3); // proved: assert
    __typeof__(htonl(0)) wire = htonl(0x01020304);
    assert(*(char *)&wire == 1); // proved: assert
    if (!(copy = strdup(text))) return 0;
    assert(strlen(copy) == 7); // proved: assert
    free(copy);
    return 0;
}
