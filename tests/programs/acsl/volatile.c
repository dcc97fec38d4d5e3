// options: --engine wp
// options: --engine bmc

volatile int port;
struct { volatile int status; int count; } device;

int main(void) {
    //@ check port == 0; // open: assert
    int seen = port;
    //@ check seen == port; // open: assert
    //@ check device.status == 0; // open: assert
    //@ check device.count == 0; // proved: assert
    return 0;
}
