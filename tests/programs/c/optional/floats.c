// options: --checks +nan,+float-overflow
float ratio(float a, float b) { return a / b; } // refuted: nan, float-overflow

float half(float a) { return a * 0.5f; } // proved: nan, float-overflow

float narrow(double a) { return a; } // refuted: float-overflow
