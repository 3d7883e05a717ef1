"""How often the models are right, which every summary states beside its counts."""

from bushu.report.summary_facts import Accuracy

# Means over the public sets of hotel, restaurant and phone reviews, and over each set's topics.
# `own` is for topics given as about six words each. `sides` is the mean recall of the positive and
# the negative side among the topics found, with neutral and mixed as misses.
ACCURACY = {
    "zh": {
        "built_in": Accuracy(precision=0.74, recall=0.87, sides=0.46),
        "own": Accuracy(precision=0.82, recall=0.63, sides=0.46),
    },
    "ja": {
        "built_in": Accuracy(precision=0.69, recall=0.86, sides=0.56),
        "own": Accuracy(precision=0.76, recall=0.60, sides=0.56),
    },
}
