"""A class with random answers and random damage, and the mark that each student should get."""

import random

from tests.grader.damage import ENCODINGS, HARMLESS, RUINS

# For each answer cell: the test that marks it, and some answers with their points.
PROBED = {
    "variance": (
        "variance",
        [
            (None, 3),
            ("def variance(x):\n    return (x * x).mean() - x.mean() ** 2", 2),
            ("def variance(x):\n    return x.std()", 0),
        ],
    ),
    "standardise": (
        "standardise",
        [(None, 2), ("def standardise(x, m, s):\n    return (x - m) / s", 0)],
    ),
    "flip": ("flip", [(None, 3), ("def flip(theta, n, rng):\n    raise NotImplementedError()", 0)]),
}
ASSERTED = {
    "squares": ("squares-test", [(None, 2), ("def squares(n):\n    return [1, 4]", 0)]),
    "total": ("total-test", [(None, 1), ("total = 11", 0)]),
    "sign": ("sign-test", [(None, 3), ("def sign(x):\n    return 1 if x > 0 else -1", 2)]),
}


def hand_in_class(room, size, share_damaged, seed):
    """Returns, by student, the points expected for each test or else the refusal expected."""
    rng = random.Random(seed)
    predictions = {}
    for number in range(size):
        options = PROBED if room.assignment.exercises else ASSERTED
        picks = {cell: (test, *rng.choice(answers)) for cell, (test, answers) in options.items()}
        content = room.work(**{cell: text for cell, (_, text, _) in picks.items() if text})
        content["metadata"]["student"] = number
        prediction, file, story = {test: points for test, _, points in picks.values()}, None, []
        if rng.random() < share_damaged:
            story = rng.sample(sorted(HARMLESS), rng.randint(1, 4))
            for name in story:
                HARMLESS[name](content, rng)
            if rng.random() < 0.3:
                story.append(rng.choice(sorted(ENCODINGS | RUINS)))
                content = (ENCODINGS | RUINS)[story[-1]](content)
                prediction = story[-1] if story[-1] in RUINS else prediction
            file = rng.choice([None, None, "Copy of my work (1).ipynb"])
        room.hand_in(f"s{number:04}", content, file)
        predictions[f"s{number:04}"] = (prediction, story)
    return predictions


def surprises(room, predictions):
    found = []
    for student, (prediction, story) in predictions.items():
        submission = room.submissions[student]
        if isinstance(prediction, str):
            as_predicted = submission.state == "unreadable" and prediction in submission.cause
        else:
            as_predicted = (
                submission.has_marks and prediction.items() <= room.scores(student).items()
            )
        if not as_predicted:
            found.append((student, story, prediction, submission.cause or room.scores(student)))
    return found
