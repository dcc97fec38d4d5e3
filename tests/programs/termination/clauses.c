// options: --checks -overflow
/*@ requires n >= 0;
    terminates \true; */ // proved: termination
void down(int n) {
    while (n != 0) n--;
}

/*@ requires n >= 0;
    terminates \true; */ // refuted: termination
void down_twin(int n) {
    while (n != 0) n -= n != 7;
}
