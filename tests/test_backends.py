"""Other processes, other backends, and TensorFlow absent."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from conftest import AWKWARD, ROOT, python, sample_path

import bushu

pytestmark = pytest.mark.slow
BACKENDS = ("tensorflow", "jax", "torch")

TRAIN = """
import bushu
sizes = {"filters": 4, "units": 8}
bushu.train(sys.argv[1], model="radical", sizes=sizes, epochs=1).save(sys.argv[2])
"""
SCORE = """
import json, keras, bushu.layers
models = [keras.saving.load_model(path, safe_mode=True) for path in sys.argv[1:]]
texts = json.load(sys.stdin)
print(json.dumps([bushu.Classifier(model).predict_proba(texts).tolist() for model in models]))
"""


def test_the_backend_tests_pass_on_jax_and_torch():
    def run_on(backend):
        return subprocess.run(
            [sys.executable, "-P", "-m", "pytest", "-q", "-m", "backend", "-p", "no:cacheprovider"],
            cwd=ROOT,
            env=os.environ | {"KERAS_BACKEND": backend},
            capture_output=True,
            text=True,
            check=False,
        )

    with ThreadPoolExecutor() as pool:
        for run in pool.map(run_on, ["jax", "torch"]):
            assert run.returncode == 0, run.stdout[-8000:]


def test_a_file_scores_alike_on_every_backend_whichever_wrote_it(keras_file, tmp_path):
    files = [tmp_path / f"{backend}.keras" for backend in BACKENDS]
    for backend, file in zip(BACKENDS, files, strict=True):
        run = python(TRAIN, sample_path("zh"), file, KERAS_BACKEND=backend)
        assert run.returncode == 0, run.stderr
    files.append(keras_file)
    expected = [bushu.load(file).predict_proba(AWKWARD[:6]) for file in files]
    for backend in BACKENDS:
        others, texts = set(BACKENDS) - {backend}, json.dumps(AWKWARD[:6])
        run = python(SCORE, *files, without=others, stdin=texts, KERAS_BACKEND=backend, LC_ALL="C")
        assert run.returncode == 0, run.stderr
        np.testing.assert_allclose(json.loads(run.stdout), expected, atol=1e-4)


def test_two_fresh_processes_train_the_same_model_on_torch():
    """A kernel's first call in a process is where PyTorch's threads can disagree."""
    code = """
import bushu
classifier = bushu.train(sys.argv[1], epochs=1, verbose=False)
print(classifier.predict_proba(["很好", "太差了", "一般"]).tobytes().hex())
"""

    def train(_):
        return python(code, sample_path("zh"), KERAS_BACKEND="torch", OMP_NUM_THREADS="4")

    with ThreadPoolExecutor() as pool:
        first, second = pool.map(train, range(2))
    assert first.stdout == second.stdout != "", first.stderr


def test_training_on_two_simulated_devices():
    code = """
import keras, bushu
devices = keras.distribution.list_devices()
keras.distribution.set_distribution(keras.distribution.DataParallel(devices=devices))
for model in ("radical-region", "fasttext"):
    classifier = bushu.train(sys.argv[1], model=model, epochs=2)
    spread = len(classifier.model.weights[0].value.sharding.device_set)
    print(spread, classifier.evaluate(sys.argv[1]).accuracy > 0.85)
"""
    flags = "--xla_force_host_platform_device_count=2"
    run = python(code, sample_path("zh"), KERAS_BACKEND="jax", XLA_FLAGS=flags)
    assert run.stdout.split() == ["2", "True"] * 2, run.stderr
