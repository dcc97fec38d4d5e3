// The mean of the valid readings divides by zero when none is valid.

short read_sensor(void);

int main(void) {
    int sum = 0, valid = 0;
    for (int i = 0; i < 4; i++) {
        short reading = read_sensor();
        if (reading >= 0) {
            sum += reading;
            valid++;
        }
    }
    return sum / valid > 100;
}
