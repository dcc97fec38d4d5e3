// options: --target armeb-none-eabi
// options: --target mips-linux-gnu
// options: --target thumbv7m-none-eabi -mbig-endian
unsigned __VERIFIER_nondet_uint(void);

struct header { unsigned version : 4, length : 12; int offset : 16; };
static struct header fixed = {4, 0x123, -2};
static short table[2] = {0x0102, 0x0304};

int main(void) {
    union { unsigned word; unsigned char bytes[4]; float real; } u = {__VERIFIER_nondet_uint()};
    assert(u.bytes[0] == u.word >> 24); // proved: assert
    unsigned char *raw = (unsigned char *)&fixed;
    assert(raw[0] == 0x41 && raw[1] == 0x23 && raw[2] == 0xff && raw[3] == 0xfe); // proved: assert
    fixed.length = u.word;
    assert(fixed.length == (u.word & 0xfff) && fixed.version == 4 && raw[1] == u.bytes[3]); // proved: assert
    assert(fixed.offset == -2 && ((char *)table)[2] == 3 && L"a"[0] == 'a'); // proved: assert
    union { void *pointer; unsigned address; } p = {table};
    assert(p.address == (unsigned)table); // proved: assert
    p.address += 2;
    assert(*(short *)p.pointer == 0x0304); // proved: assert
    if (u.word == 0x3f800000) assert(u.bytes[0] == 0x3f); // proved: assert
    assert(u.bytes[0] == (unsigned char)u.word); // refuted: assert
    return 0;
}
