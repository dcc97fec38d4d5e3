extern const int capacity;

//@ axiomatic Capacity { axiom positive: capacity > 0; }
//@ lemma natural: capacity >= 0;

//@ ensures \result > 0;
int room(void) { return capacity; }

//@ ensures \result > 1; // refuted: ensures
int more_room(void) { return capacity; }
