// options: --engine run
// There is one execution, but running it does not decide a claim that cannot be evaluated.
int main(void) {
    int n = 3;
    //@ assert \forall integer i; 0 <= i < n ==> i * i < 5; // proved: assert
    //@ assert \forall integer i; i * i != 1522756; // never-proved: assert
    return 0;
}
