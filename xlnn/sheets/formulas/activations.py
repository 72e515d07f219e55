"""Each activation as a formula, in a form that overflows for no input. All of them work on arrays."""

from collections.abc import Callable

from xlnn.sheets.formulas.terms import ABS, EXP, IF, LN, MAX, SUM, TANH, Term, named, term

LEAK = 0.01
LARGEST_EXPONENT = 700  # EXP gives an error from about 710
EXP_STOP = 88  # where the engine's exp stops growing


def sigmoid(z: Term) -> Term:
    return 1 / (1 + EXP(-MAX(z, -LARGEST_EXPONENT))) if z.size == 1 else (1 + TANH(z / 2)) / 2


def relu(z: Term) -> Term:
    return MAX(0, z) if z.size == 1 else z * (z > 0)


def softplus(z: Term) -> Term:
    return relu(z) + LN(1 + EXP(-ABS(z)))


def softmax(z: Term) -> Term:
    return EXP(z - MAX(z)) / SUM(EXP(z - MAX(z)))


ACTIVATE: dict[str, Callable[[Term], Term]] = {
    "linear": lambda z: z,
    "relu": relu,
    "leaky": lambda z: z * (LEAK + (1 - LEAK) * (z > 0)),
    "sigmoid": sigmoid,
    "tanh": TANH,
    "bipolar": lambda z: TANH(z / 2),
    "softmax": softmax,
    "silu": lambda z: z * sigmoid(z),
    "softplus": softplus,
    "exp": lambda z: EXP(IF(z > EXP_STOP, EXP_STOP, z)),
}


# The derivative, from a unit's sum and its output. Softmax has none: its units depend on each other.
SLOPE: dict[str, Callable[[Term, Term], Term]] = {
    "linear": lambda z, out: term(1),
    "relu": lambda z, out: 1 * (z > 0),
    "leaky": lambda z, out: LEAK + (1 - LEAK) * (z > 0),
    "sigmoid": lambda z, out: out * (1 - out),
    "tanh": lambda z, out: 1 - out * out,
    "bipolar": lambda z, out: (1 - out * out) / 2,
    "silu": lambda z, out: out + sigmoid(z) * (1 - out),
    "softplus": lambda z, out: sigmoid(z),
    "exp": lambda z, out: out,
}


def repeats(activation: str, z: Term) -> bool:
    """Whether the formula would hold `z` more than once, and so compute it again."""
    return ACTIVATE[activation](named("?", z)).text.count("?") > 1
