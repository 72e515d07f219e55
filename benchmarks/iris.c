/* The iris demonstration as a plain loop: 4-4-3, sigmoid, rate 0.1, one update per row.
   Reads 100 rows of 4 inputs and 3 targets. Prints the seconds taken and the last pass's mean error. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { ROWS = 100, PASSES = 100000, IN = 4, HIDDEN = 4, OUT = 3 };

static double rows[ROWS][IN + OUT], first[HIDDEN][IN + 1], second[OUT][HIDDEN + 1]; /* biases come last */

static double unit(const double *weights, const double *inputs, int count) {
    double sum = weights[count];
    for (int i = 0; i < count; i++) sum += weights[i] * inputs[i];
    return 1 / (1 + exp(-sum));
}

static void descend(double *weights, const double *inputs, int count, double slope) {
    for (int i = 0; i < count; i++) weights[i] -= 0.1 * slope * inputs[i];
    weights[count] -= 0.1 * slope;
}

static double learn(const double *row) {
    double hidden[HIDDEN], slopes[OUT], error = 0;
    for (int h = 0; h < HIDDEN; h++) hidden[h] = unit(first[h], row, IN);
    for (int o = 0; o < OUT; o++) {
        double out = unit(second[o], hidden, HIDDEN), miss = out - row[IN + o];
        slopes[o] = miss * out * (1 - out);
        error += miss * miss / 2;
    }
    for (int h = 0; h < HIDDEN; h++) {
        double back = 0;
        for (int o = 0; o < OUT; o++) back += slopes[o] * second[o][h];
        descend(first[h], row, IN, back * hidden[h] * (1 - hidden[h]));
    }
    for (int o = 0; o < OUT; o++) descend(second[o], hidden, HIDDEN, slopes[o]);
    return error;
}

int main(void) {
    for (int r = 0; r < ROWS; r++)
        for (int i = 0; i < IN + OUT; i++)
            if (scanf("%lf", &rows[r][i]) != 1) return 1;
    for (int h = 0; h < HIDDEN; h++)
        for (int i = 0; i <= IN; i++) first[h][i] = rand() / (double)RAND_MAX;
    for (int o = 0; o < OUT; o++)
        for (int h = 0; h <= HIDDEN; h++) second[o][h] = rand() / (double)RAND_MAX;
    clock_t began = clock();
    double error = 0;
    for (int pass = 0; pass < PASSES; pass++) {
        error = 0;
        for (int r = 0; r < ROWS; r++) error += learn(rows[r]);
    }
    printf("%f %g\n", (clock() - began) / (double)CLOCKS_PER_SEC, error / ROWS);
    return 0;
}
