"""Fat in minced meat from near-infrared spectra: clusterwise regression, and bands of wavelengths.

    python examples/tecator.py tecator.csv

The data were recorded on a Tecator Infratec Food and Feed Analyzer, and are in StatLib under the
name "tecator". The file needs the absorbances in columns a001 to a100, and a column fat.
"""

import sys

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import ShuffleSplit, cross_val_score
from sklearn.pipeline import make_pipeline

from softclust import FuzzyCRegression, VariableClustering

WAVELENGTHS = np.linspace(850, 1050, 100)


def read(path):
    # A repeated sample would be in the training rows and the test rows at once.
    table = pd.read_csv(path).drop_duplicates()
    return table.filter(regex=r"^a\d+$"), table["fat"]


def held_out_error(regressor, spectra, fat):
    """The mean, over 20 splits, of the root mean squared error in per cent of fat."""
    splits = ShuffleSplit(20, test_size=0.25, random_state=0)
    model = make_pipeline(PCA(10), regressor)
    scoring = "neg_root_mean_squared_error"
    return -cross_val_score(model, spectra, fat, cv=splits, scoring=scoring).mean()


def errors(spectra, fat):
    regressors = LinearRegression(), FuzzyCRegression(3, random_state=0)
    return [held_out_error(regressor, spectra, fat) for regressor in regressors]


def bands(spectra):
    """The cluster of each wavelength. Nothing tells the method their order."""
    return VariableClustering(4, random_state=0).fit(spectra).labels_


if __name__ == "__main__":
    spectra, fat = read(sys.argv[1])
    print("Held-out error: one linear model {:.2f}, three {:.2f}".format(*errors(spectra, fat)))
    labels = bands(spectra)
    for band in np.split(WAVELENGTHS, np.flatnonzero(np.diff(labels)) + 1):
        print(f"Band from {band[0]:.0f} to {band[-1]:.0f} nm")
