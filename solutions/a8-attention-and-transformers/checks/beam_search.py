import heapq
from typing import TYPE_CHECKING

import numpy as np

from autograder.authoring import Exercise

from ._draws import ACCURACY, between

if TYPE_CHECKING:
    import torch

exercise = Exercise(
    "beam_search",
    teaches="chapters/21-sequence-to-sequence-and-attention.html#ch21-beam",
    level="hard",
    minutes=45,
    outputs=("tokens", "log_p"),
    compare=ACCURACY,
    forbid=["probbook.decoding"],
)
MODEL = {"seed": 38, "bias": np.zeros(3), "end": 2}
exercise.example("a width of 1 is greedy", **MODEL, width=1, limit=4, alpha=0.0)
exercise.example("a wider beam does better", **MODEL, width=2, limit=4, alpha=0.0)
exercise.example("a length correction", **MODEL, width=3, limit=4, alpha=1.5)


@exercise.probe
def probe(answer, seed, bias, end, width, limit, alpha):
    def model(tokens):  # a simulated model, with its own random logits after every sequence
        rng = np.random.default_rng([seed, len(tokens), *map(int, tokens)])
        return torch.tensor(bias + rng.normal(size=len(bias))).log_softmax(dim=0)

    return answer(model, end, width, limit, alpha)


def search(rng, end_bias, widths, limit, alpha):
    bias = np.zeros(between(rng, 3, 5))
    end = int(rng.integers(len(bias)))
    bias[end] = end_bias
    return {
        "seed": int(rng.integers(10**6)),
        "bias": bias,
        "end": end,
        "width": between(rng, *widths),
        "limit": limit,
        "alpha": alpha,
    }


def chosen(slip, seed, bias, end, width, limit, alpha):
    """The sequence that a search picks with one slip in its rules, or with none."""
    live, done = [(0.0, ())], []
    for _ in range(limit + (slip == "a round more") - (slip == "a round fewer")):
        options = []
        for cost, path in live:
            logits = bias + np.random.default_rng([seed, len(path), *path]).normal(size=len(bias))
            costs = cost + np.logaddexp.reduce(logits) - logits
            options += [(total, (*path, token)) for token, total in enumerate(costs)]
        options.sort()
        room = width - len(done) * (slip == "narrows")
        done += [o for o in options[: None if slip == "any end" else room] if o[1][-1] == end]
        live = [o for o in options[: None if slip == "tops up" else room] if o[1][-1] != end][
            :width
        ]
        if len(done) >= {"stops at one": 1, "stops when full": width}.get(slip, np.inf):
            break
    power, uncounted = {"no α": 0, "α of 1": 1}.get(slip, alpha), slip == "end uncounted"
    pool = done + live if slip == "unfinished compete" else done or live
    return min(pool, key=lambda o: o[0] / max(len(o[1]) - uncounted, 1) ** power)[1]


def exposing(rng, slip, end_bias, alpha):
    """Most random searches forgive a slip, so draw until this one changes the result."""
    others = [None, "stops when full", "tops up"] if slip == "narrows" else [None]
    while True:
        inputs = search(rng, end_bias, (2, 3), between(rng, 3, 4), alpha)
        if chosen(slip, **inputs) not in [chosen(other, **inputs) for other in others]:
            return inputs


@exercise.criterion("no length correction", points=2.5, cases=7)
def uncorrected(rng, case):
    if case % 7 < 3:
        width = 1 + case % 7
        return search(rng, -1.0, (width, width), between(rng, 4, 6), 0.0)
    slip = ["stops at one", "unfinished compete", "any end", "α of 1"][case % 7 - 3]
    return exposing(rng, slip, -0.5, 0.0)


@exercise.criterion("a length correction", points=2.5, cases=9)
def corrected(rng, case):
    slips = ["no α", "α of 1", "end uncounted", "tops up", "narrows", "stops when full"]
    slips += ["any end", "a round more", "a round fewer"]
    alpha = rng.uniform(0.6, 0.8) if case % 9 < 3 else rng.uniform(1.5, 2.5)
    return exposing(rng, slips[case % 9], 0.3, round(alpha, 1))


@exercise.criterion("impossible tokens, and nothing finished", points=1, split=False)
def unfinished(rng, case):
    return search(rng, -np.inf, (5, 7), 1 + case % 3, 1.0)


exercise.mistake(
    "Unfinished sequences compete with finished ones. They count only if nothing has finished.",
    {"finished or beam": "finished + beam"},
)
exercise.mistake(
    "The final choice favours short sequences, as if there were no length correction.",
    {" / len(pair[0]) ** alpha": ""},
)
exercise.mistake(
    "The search stops as soon as a sequence finishes, though a better one may finish later.",
    {"        extensions = [": "        if finished:\n            break\n        extensions = ["},
)
exercise.mistake(
    "Extensions of probability zero are kept, and one of them is returned as finished.",
    {"step > -math.inf": "step >= -math.inf"},
)
exercise.mistake(
    "The second result is the length-corrected score. That chooses the sequence, but the exercise "
    "asks for its log P.",
    {
        "    return max(": "    tokens, log_p = max(",
        "** alpha)": "** alpha)\n    return tokens, log_p / len(tokens) ** alpha",
    },
)
exercise.mistake(
    "The chosen sequence has lost its `end`. It should keep it.",
    {
        "    return max(": "    tokens, log_p = max(",
        "** alpha)": "** alpha)\n    return [token for token in tokens if token != end], log_p",
    },
)
exercise.mistake(
    "The length in the final choice does not count `end`.",
    {"len(pair[0])": "max(len(pair[0]) - 1, 1)"},
)
exercise.mistake("The final choice divides by the length itself, whatever α is.", {" ** alpha": ""})
exercise.mistake(
    "Extensions are scored by their last token alone. A sequence's probability is the product "
    "over all its tokens.",
    {"log_p + step": "step"},
)
exercise.mistake(
    "The beam is topped up to `width` after the finished sequences are set aside. In this variant "
    "they use up their places.",
    {
        "for tokens, log_p in kept if tokens[-1] != end]": (
            "for tokens, log_p in sorted(extensions, key=lambda pair: -pair[1]) if tokens[-1] != "
            "end][:width]"
        )
    },
)
ALL_FINISH = (
    "Every extension that ends is counted as finished. In this variant they compete for the "
    "`width` places with those that go on, and only those that win one are finished."
)
exercise.mistake(ALL_FINISH, {"in kept if tokens[-1] == end": "in extensions if tokens[-1] == end"})
exercise.mistake("The search runs for one round too many.", {"range(limit)": "range(limit + 1)"})
exercise.mistake(
    "The search runs for one round too few.", {"range(limit)": "range(max(limit - 1, 1))"}
)
exercise.mistake(
    "Only the best extension survives each round, which is greedy decoding.", {"[:width]": "[:1]"}
)
exercise.mistake(
    "The search stops once `width` sequences have finished. This variant goes on while the beam "
    "has members.",
    {
        "        extensions = [": (
            "        if len(finished) >= width:\n            break\n        extensions = ["
        )
    },
)
exercise.mistake(
    "The beam narrows for good each time a sequence finishes. Every round keeps `width` "
    "extensions.",
    {"[:width]": "[: width - len(finished)]"},
)
exercise.mistake(
    ALL_FINISH,
    {
        "        kept = sorted(extensions,": (
            "        finished += [pair for pair in extensions if pair[0][-1] == end]\n"
            "        extensions = [pair for pair in extensions if pair[0][-1] != end]\n"
            "        kept = sorted(extensions,"
        ),
    },
)


@exercise.alternative("recursion, with a heap of costs")
def by_recursion(model, end, width, limit, alpha):
    def explore(live, rounds):
        if not live or not rounds:
            return live
        options = []
        for cost, path in live:
            chances = model(path).exp()
            for token in chances.nonzero().flatten().tolist():
                options.append((cost - float(chances[token].log()), (*path, token)))
        best = heapq.nsmallest(width, options)
        done = [option for option in best if end in option[1]]
        return done + explore([option for option in best if option not in done], rounds - 1)

    ranked = sorted(
        (end not in path, cost * len(path) ** -alpha, path, -cost)
        for cost, path in explore([(0, ())], limit)
    )
    return ranked[0][2:]
