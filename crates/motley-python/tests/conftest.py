import pandas as pd
import pytest

from motley import Motley
from support import SAMPLES, generate_table


@pytest.fixture
def frame():
    return generate_table()[0]


@pytest.fixture
def expected_labels():
    return generate_table()[1].tolist()


@pytest.fixture
def penguins():
    return pd.read_csv(SAMPLES / "penguins.csv")


@pytest.fixture
def model(frame):
    return Motley().fit(frame)
