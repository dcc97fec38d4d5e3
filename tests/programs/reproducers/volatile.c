// default: never-refuted
// reproduce: yes
volatile int sensor;
volatile unsigned flags;

int main(void) {
    flags |= 1;
    if (sensor != 2) return 0;
    return 10 / sensor; // refuted: division
}
