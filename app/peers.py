"""The standard light classifier that bushu measures itself against."""

from typing import Any


def tfidf_svm(min_df: int = 2) -> Any:
    """scikit-learn's linear SVM on the TF-IDF of character 1–3-grams."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    ngrams = TfidfVectorizer(analyzer="char", ngram_range=(1, 3), sublinear_tf=True, min_df=min_df)
    return make_pipeline(ngrams, LinearSVC(random_state=0))
