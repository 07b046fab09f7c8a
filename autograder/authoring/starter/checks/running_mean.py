from autograder.authoring import Exercise

exercise = Exercise("RunningMean", minutes=15)


@exercise.probe
def means_along_the_way(answer, values, others):
    """A class is marked by using it. `answer` is the student's class."""
    first, second, means = answer(), answer(), []
    for value in others:
        second.add(value)
    for value in values:
        first.add(value)
        means.append(first.mean)
    return means


@exercise.criterion("one object", points=2)
def alone(rng):
    return {"values": rng.normal(5, 3, size=rng.integers(3, 6)).round(1), "others": []}


@exercise.criterion("two objects at once", points=1)
def together(rng):
    return alone(rng) | {"others": rng.normal(-5, 3, size=2).round(1)}


exercise.mistake(
    "Each value replaces the total, so the earlier ones are forgotten.",
    {"self.total += value": "self.total = value"},
)


@exercise.mistake("This averages the newest value with the old mean, so recent values weigh more.")
class Halving:
    mean = None

    def add(self, value):
        self.mean = value if self.mean is None else (self.mean + value) / 2


@exercise.alternative("keep every value")
class Keeping:
    def __init__(self):
        self.values = []

    def add(self, value):
        self.values.append(value)

    @property
    def mean(self):
        return sum(self.values) / len(self.values)
