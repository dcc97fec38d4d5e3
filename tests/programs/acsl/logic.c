int scale;
//@ logic integer scaled(integer x) = x * scale;

//@ ensures scaled(3) == 6; // proved: ensures
void double_it(void) { scale = 2; }

//@ ensures scaled(3) == \old(scaled(3)); // refuted: ensures
void double_it_broken(void) { scale = 2; }
