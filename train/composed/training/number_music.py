"""A sequence of integers mapped to a scale. Model-composed."""

STYLE = "song melody"


def compose(s, rng):
    count, notes = (
        rng.choice([48, 96, 160]),
        s.scale(rng.choice(["C major", "A minor-pentatonic"]), 4, rng.choice([8, 10])),
    )
    numbers, kind = [1, 1], rng.choice(["fibonacci", "primes", "collatz"])
    while len(numbers) < count:
        last = numbers[-1]
        if kind == "fibonacci":
            numbers.append(last + numbers[-2])
        elif kind == "primes":
            numbers.append(next(n for n in range(last + 1, 9999) if all(n % d for d in range(2, n))))
        else:
            numbers.append(rng.randrange(27, 999) if last == 1 else 3 * last + 1 if last % 2 else last // 2)
    t = 0
    for number in numbers:
        s.add(notes[number % len(notes)], t, 0.5)
        t += [0.5, 0.5, 1][number % 3]
