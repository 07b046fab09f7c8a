from autograder.authoring import Exercise

from ._draws import between

exercise = Exercise(
    "receptive_field",
    teaches="chapters/18-multi-class-networks.html#ch18-receptive",
    minutes=20,
    outputs={"size": 2, "jump": 1, "start": 1},
)
exercise.example("one padded layer", layers=[(3, 1, 1, 1)])
exercise.example("the CNN of chapter 18", layers=[(5, 1, 1, 0), (2, 2, 1, 0)] * 2)
exercise.example("a stride, then dilation and padding", layers=[(3, 2, 1, 0), (3, 1, 2, 1)])


def stack(rng, dilations=(1, 1), paddings=(0, 0)):
    layers = [
        (between(rng, 1, 5), between(rng, 1, 3), between(rng, *dilations), between(rng, *paddings))
        for _ in range(between(rng, 1, 3))
    ]
    first = (between(rng, 2, 7), between(rng, 2, 4), between(rng, *dilations), paddings[0])
    return {"layers": [first, *layers]}


@exercise.criterion("strides", points=1, cases=4, unchanged=True, split=False)
def strided(rng):
    return stack(rng)


@exercise.criterion("dilation too", points=1, cases=4, split=False)
def dilated(rng):
    return stack(rng, dilations=(2, 4))


@exercise.criterion("padding too", points=1, cases=4)
def padded(rng):
    return stack(rng, dilations=(1, 3), paddings=(1, 3))


exercise.mistake(
    "A layer's own stride does not widen its field. Only the strides of earlier layers do.",
    {"* dilation * jump": "* dilation * jump * stride"},
)
exercise.mistake(
    "A dilated filter spans less than its size times the dilation: gaps lie between its entries.",
    {"(kernel - 1) * dilation": "(kernel * dilation - 1)"},
)
exercise.mistake(
    "Padding is counted in the layer's own positions, which strides have put many pixels apart.",
    {"padding * jump": "padding"},
)
exercise.mistake(
    "These are the results for the layers in reverse order. Either the loop runs the wrong way, "
    "or its update is the one for the other direction. The list starts with the layer that reads "
    "the image.",
    {"in layers:": "in layers[::-1]:"},
)
exercise.mistake(
    "Each layer widens the field by its own span alone. Earlier strides have put its inputs many "
    "pixels apart.",
    {"* dilation * jump": "* dilation"},
)
exercise.mistake("The dilation has no effect on the size.", {" * dilation * jump": " * jump"})
exercise.mistake(
    "Each layer's filter and padding are measured in the spacing of its output, as when the jump "
    "is updated before it is used. They belong in the spacing of its input.",
    {
        "        jump *= stride\n": "",
        "        size += ": "        jump *= stride\n        size += ",
    },
)
exercise.mistake(
    "Padding moves the start to the right. It adds positions before pixel 0.",
    {"start -=": "start +="},
)
exercise.mistake(
    "`start` is the centre of the first field. The exercise asks for its first pixel.",
    {"return size, jump, start": "return size, jump, start + (size - 1) / 2"},
)
exercise.mistake(
    "The jump is the last layer's stride alone. Every stride multiplies it.",
    {"return size, jump, start": "return size, stride, start"},
)


@exercise.alternative("follow the positions back through every layer")
def by_positions(layers):
    def pixels(output):
        read = {output}
        for k, s, d, p in reversed(layers):
            read = {i * s - p + u * d for i in read for u in range(k)}
        return sorted(read)

    field = pixels(0)
    return [field[-1] - field[0] + 1, pixels(1)[0] - field[0], field[0]]
