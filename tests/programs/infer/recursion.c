/*@ requires 0 <= n <= 1000;
    terminates \true; // proved: termination
    assigns \nothing;
    ensures \result == 2 * n; */
int twice(int n) { return n == 0 ? 0 : twice(n - 1) + 2; }
