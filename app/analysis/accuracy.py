"""How often the models are right, which every summary states beside its counts."""

from bushu.analysis.results import Accuracy

# Means over the public sets of hotel, restaurant and phone reviews, and over each set's topics.
# `own` is for topics given as about six words each. `sides` is the mean recall of the positive and
# the negative side among the topics found, with neutral and mixed as misses.
ACCURACY = {
    "zh": {
        "built_in": Accuracy(precision=0.74, recall=0.85, sides=0.84),
        "own": Accuracy(precision=0.72, recall=0.81, sides=0.84),
    },
    "ja": {
        "built_in": Accuracy(precision=0.71, recall=0.85, sides=0.90),
        "own": Accuracy(precision=0.66, recall=0.80, sides=0.86),
    },
}
