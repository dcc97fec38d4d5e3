// options: --target mips --function twice --engine run,bmc --timeout 20
// default: never-refuted
/*@ requires \valid(p) && *p == 258;
    ensures *p == 516;
    ensures *p == 1026; // refuted: ensures
*/
void twice(short *p) { *p *= 2; }
