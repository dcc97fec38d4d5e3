// options: --checks termination
int main(void) {
    for (int i = 0; i < 3; i++) {} // proved: termination
    __asm__("1: jmp 1b"); // open: termination
    for (int i = 0; i < 3; i++) {} // open: termination
}
