/* A compute program of floating point: gravitating bodies and a linear system in double precision, and Fourier
 * transforms in single. */
#include "firmware/apps/common/compute.h"
#include "firmware/runtime/cpu.h"

enum { ROUNDS = 200, BODIES = 64, STEPS = 24, ORDER = 96, POINT_BITS = 10, POINTS = 1 << POINT_BITS, TRANSFORMS = 6 };
enum { MSTATUS_FS_INITIAL = 1 << 13 };

/* From -1 to 1. */
static double random_real(void) {
    return (double)(int64_t)next_random() * 0x1p-63;
}

static uint64_t bits_of(double value) {
    const union {
        double value;
        uint64_t bits;
    } both = {value};
    return both.bits;
}

static struct body { double position[3], velocity[3], mass; } bodies[BODIES];

static void attract(struct body* one, struct body* other, double interval) {
    double offset[3], square = 0.01; /* softened, so that a near miss stays finite */
    for (uint32_t axis = 0; axis < 3; ++axis) {
        offset[axis] = other->position[axis] - one->position[axis];
        square += offset[axis] * offset[axis];
    }
    const double pull = interval / (square * __builtin_sqrt(square));
    for (uint32_t axis = 0; axis < 3; ++axis) {
        one->velocity[axis] += offset[axis] * other->mass * pull;
        other->velocity[axis] -= offset[axis] * one->mass * pull;
    }
}

/* Returns the kinetic energy that a cloud gains as it falls together. */
static double move_bodies(void) {
    const double interval = 0.001;
    for (struct body* body = bodies; body < bodies + BODIES; ++body) {
        *body = (struct body){.mass = 1.5 + random_real()};
        for (uint32_t axis = 0; axis < 3; ++axis)
            body->position[axis] = random_real();
    }
    for (uint32_t step = 0; step < STEPS; ++step) {
        for (struct body* body = bodies; body < bodies + BODIES; ++body) {
            for (struct body* other = body + 1; other < bodies + BODIES; ++other)
                attract(body, other, interval);
            for (uint32_t axis = 0; axis < 3; ++axis)
                body->position[axis] += body->velocity[axis] * interval;
        }
    }
    double energy = 0;
    for (const struct body* body = bodies; body < bodies + BODIES; ++body)
        for (uint32_t axis = 0; axis < 3; ++axis)
            energy += body->mass * body->velocity[axis] * body->velocity[axis] / 2;
    return energy;
}

/* Each row ends with its right-hand side. */
static double equations[ORDER][ORDER + 1];

/* Gaussian elimination, with partial pivoting. */
static void eliminate(uint32_t column) {
    uint32_t pivot = column;
    for (uint32_t row = column + 1; row < ORDER; ++row)
        if (__builtin_fabs(equations[row][column]) > __builtin_fabs(equations[pivot][column]))
            pivot = row;
    for (uint32_t term = column; term <= ORDER; ++term) {
        const double swapped = equations[pivot][term];
        equations[pivot][term] = equations[column][term];
        equations[column][term] = swapped;
    }
    for (uint32_t row = column + 1; row < ORDER; ++row) {
        const double factor = equations[row][column] / equations[column][column];
        for (uint32_t term = column; term <= ORDER; ++term)
            equations[row][term] -= factor * equations[column][term];
    }
}

/* Every unknown is 1. Returns the sum of their errors. */
static double solve_equations(void) {
    for (uint32_t row = 0; row < ORDER; ++row) {
        equations[row][ORDER] = 0;
        for (uint32_t term = 0; term < ORDER; ++term) {
            equations[row][term] = random_real();
            equations[row][ORDER] += equations[row][term];
        }
    }
    for (uint32_t column = 0; column < ORDER; ++column)
        eliminate(column);
    double error = 0;
    for (uint32_t row = ORDER; row-- > 0;) {
        const double unknown = equations[row][ORDER] / equations[row][row];
        for (uint32_t above = 0; above < row; ++above)
            equations[above][ORDER] -= equations[above][row] * unknown;
        error += __builtin_fabs(unknown - 1);
    }
    expect(error < 1e-6, "the equations are solved");
    return error;
}

static struct phasor { float real, imaginary; } samples[POINTS], twiddles[POINTS / 2];

static void make_twiddles(void) {
    double cosine = 0, sine = 1; /* of a quarter turn, which is halved down to one point's share of a turn */
    for (uint32_t share = 4; share < POINTS; share *= 2) {
        cosine = __builtin_sqrt((1 + cosine) / 2);
        sine /= 2 * cosine;
    }
    double real = 1, imaginary = 0;
    for (uint32_t index = 0; index < POINTS / 2; ++index) {
        twiddles[index] = (struct phasor){(float)real, (float)imaginary};
        const double turned = real * cosine + imaginary * sine;
        imaginary = imaginary * cosine - real * sine;
        real = turned;
    }
}

/* Radix 2, by decimation in frequency. The spectrum is left in bit-reversed order. */
static void transform(void) {
    for (uint32_t half = POINTS / 2, stride = 1; half > 0; half /= 2, stride *= 2) {
        for (struct phasor* group = samples; group < samples + POINTS; group += 2 * half) {
            for (uint32_t index = 0; index < half; ++index) {
                const struct phasor low = group[index], high = group[index + half], turn = twiddles[index * stride];
                const float real = low.real - high.real, imaginary = low.imaginary - high.imaginary;
                group[index] = (struct phasor){low.real + high.real, low.imaginary + high.imaginary};
                group[index + half] = (struct phasor){real * turn.real - imaginary * turn.imaginary,
                                                      real * turn.imaginary + imaginary * turn.real};
            }
        }
    }
}

static float power_of_samples(void) {
    float power = 0;
    for (const struct phasor* sample = samples; sample < samples + POINTS; ++sample)
        power += sample->real * sample->real + sample->imaginary * sample->imaginary;
    return power;
}

/* Returns the power of the spectrum of some noise. */
static float transform_noise(void) {
    for (struct phasor* sample = samples; sample < samples + POINTS; ++sample)
        *sample = (struct phasor){(float)random_real(), 0};
    const float before = power_of_samples();
    transform();
    const float after = power_of_samples() / POINTS;
    expect(__builtin_fabsf(after - before) < before / 1000, "Parseval's theorem holds");
    return after;
}

/* Not inlined, or a floating-point instruction could be moved ahead of the unit's start. */
__attribute__((noinline)) static uint64_t run_rounds(void) {
    uint64_t digest = 0;
    make_twiddles();
    for (uint32_t round = 0; round < ROUNDS; ++round) {
        digest = digest_with(digest, bits_of(move_bodies()));
        digest = digest_with(digest, bits_of(solve_equations()));
        for (uint32_t count = 0; count < TRANSFORMS; ++count)
            digest = digest_with(digest, bits_of(transform_noise()));
    }
    return digest;
}

uint64_t compute(void) {
    csr_set(mstatus, MSTATUS_FS_INITIAL);
    return run_rounds();
}
