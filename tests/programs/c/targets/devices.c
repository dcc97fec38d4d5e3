// options: --mmio 0x40000000:0x10,0x50000000:4
// options: --mmio 0x40000000:16 --mmio 0x50000000:4 --target arm-none-eabi
struct uart { volatile unsigned status, data, control; volatile unsigned ready : 1; };
static struct uart *const uart = (struct uart *)0x40000000;
static char ring[16];

static void send(struct uart *port, char c) {
    while (!(port->status & 1)) {}
    port->data = c;
}

int main(void) {
    send(uart, 'a');
    uart->control |= 4;
    *(volatile unsigned *)(0x40000000 + 4ul * (uart->status & 3)) = 0; // proved: pointer
    ring[uart->data & 15] = uart->ready; // proved: pointer
    unsigned first = *(volatile unsigned *)0x50000000;
    if (first == 1) assert(uart->control & 4); // refuted: assert
    if (first == 2) ring[uart->data & 31] = 0; // refuted: pointer
    if (first == 3) return *(volatile unsigned *)0x4000000e; // open: pointer, uninit
    return 0;
}
