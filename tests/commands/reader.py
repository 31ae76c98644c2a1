"""Reads a formula as it is shown, the way a student would, and works it out in mpmath."""

import re

import mpmath
from mpmath import mpf
from scipy import optimize, special, stats

NEAR_WHOLE = mpf("1e-12")  # 1.05 is not exact in binary, which must not push a count over the edge
FUNCTIONS = {
    "sqrt": mpmath.sqrt,
    "ln": mpmath.log,
    "exp": mpmath.exp,
    "ceil": lambda x: mpmath.ceil(x - NEAR_WHOLE),
    "floor": lambda x: mpmath.floor(x + NEAR_WHOLE),
    "max": max,
    "min": min,
    "binom": mpmath.binomial,
    "Beta": mpmath.beta,
    "Φ": mpmath.ncdf,
    "mean": lambda x: x,
    "kl": lambda r, p: float(
        special.rel_entr(float(r), float(p)) + special.rel_entr(float(1 - r), float(1 - p))
    ),
}
BRACKETS = {"(": (")", lambda x: x), "⌈": ("⌉", FUNCTIONS["ceil"]), "⌊": ("⌋", FUNCTIONS["floor"])}
PLAIN_DIGITS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")


class Unknown(Exception):
    pass


class Reader:
    """A product binds more tightly than a quotient, as in x/2n."""

    def __init__(self, text, symbols):
        self.rest, self.symbols = text.strip(), symbols

    def take(self, pattern):
        found = re.match(pattern, self.rest)
        if found:
            self.rest = self.rest[found.end() :].lstrip()
        return found

    def sum(self):
        total = self.quotient()
        while sign := self.take("[-−+]"):
            total += self.quotient() * (1 if sign[0] == "+" else -1)
        return total

    def quotient(self):
        if self.take("[-−]"):
            return -self.quotient()
        value = self.product()
        while self.take("/"):
            value /= self.product()
        return value

    def product(self):
        value = self.power()
        while self.take("[·*]") or re.match(r"[^-−+/,)⌉⌋}≤≥]", self.rest):
            value *= self.power()
        return value

    def power(self):
        value = self.atom()
        if raised := self.take("[⁰¹²³⁴-⁹]+"):
            return value ** int(raised[0].translate(PLAIN_DIGITS))
        return value ** self.atom() if self.take(r"\^") else value

    def largest(self):
        """max{p : left ≤ right}, by search."""
        condition = self.take(r"([^{}]*)\}")[1]
        left, relation, right = re.split(r" (≤|≥|<=|>=) (?!.*[≤≥=])", condition)

        def slack(p):
            tail = re.fullmatch(r"P\(Bin\((.*), p\) (?:≤|<=) (.*)\)", left)
            limit = read(right, self.symbols)
            if tail:
                n, k = (float(read(part, self.symbols)) for part in tail.groups())
                assert relation in ("≥", ">=")
                terms = stats.binom.logpmf(range(int(k) + 1), n, p)
                return special.logsumexp(terms) - float(mpmath.log(limit))
            assert relation in ("≤", "<=")
            return float(limit - read(left, self.symbols | {"p": mpf(p)}))

        grid = [i / 200 for i in range(1, 200)]
        start, top = max(grid, key=slack), 1 - 1e-15
        return mpf(1 if slack(top) > 0 else optimize.brentq(slack, start, top, xtol=1e-16))

    def atom(self):
        if self.take(r"max\{p :"):
            return self.largest()
        names = [name for name in self.symbols if self.rest.startswith(name)]
        call = re.match(r"([A-Za-zΦ]+)\(", self.rest)
        if call and call[1] in FUNCTIONS and not any(len(name) > len(call[1]) for name in names):
            self.take(r"\w+\(")
            arguments = [self.sum()]
            while self.take(","):
                arguments.append(self.sum())
            assert self.take(r"\)")
            return FUNCTIONS[call[1]](*arguments)
        if names:
            return self.symbols[self.take(re.escape(max(names, key=len)))[0]]
        if number := self.take(r"\d+(\.\d+)?(e[-+]\d+)?"):
            return mpf(number[0])
        if self.take("√"):
            return mpmath.sqrt(self.atom())
        if opening := self.take("[(⌈⌊]"):
            closing, function = BRACKETS[opening[0]]
            value = self.sum()
            if not self.take(re.escape(closing)):
                raise Unknown(self.rest)
            return function(value)
        raise Unknown(self.rest)


def read(text, symbols):
    reader = Reader(text, symbols)
    value = reader.sum()
    if reader.rest:
        raise Unknown(reader.rest)
    return value


def latex_as_text(latex):
    """Of a formula whose numbers have been put in."""
    text = re.sub(r"\\allowbreak |\\left|\\right|\\!|\\,", "", latex)
    text = re.sub(
        r"([\d.]+) \\times 10\^\{(-?)(\d+)\}", lambda m: f"{m[1]}e{m[2] or '+'}{m[3]}", text
    )
    for command, sign in {
        "lceil": "⌈",
        "rceil": "⌉",
        "cdot ": "·",
        "ln": "ln",
        "exp": "exp",
    }.items():
        text = text.replace(f"\\{command}", sign)
    text = text.replace(r"\lfloor", "⌊").replace(r"\rfloor", "⌋").replace(r"\m", "m")
    inner = r"\{([^{}]*)\}"
    while True:
        simpler = re.sub(rf"\\frac{inner}{inner}", r"((\1)/(\2))", text)
        simpler = re.sub(rf"\\sqrt{inner}", r"√(\1)", simpler)
        simpler = re.sub(rf"{inner}\^{inner}", r"(\1)^(\2)", simpler)
        if simpler == text:
            return text
        text = simpler
