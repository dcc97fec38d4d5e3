// The axioms of `strlen` hold of memory with no terminator too, so nothing false follows from them.
int main(void) {
    char text[2] = {'a', 'b'}, *s = text;
    //@ check strlen(s) == -1; // proved: assert
    //@ check valid_read_string(s); // refuted: assert
    s = "ab";
    //@ check valid_read_string(s); // proved: assert
    //@ check valid_string(s); // refuted: assert
    //@ check \false; // refuted: assert
    return 0;
}
