"""Example data."""

from typing import TYPE_CHECKING

from softclust.validation import check_choice

if TYPE_CHECKING:
    import pandas as pd

#: The real data sets that come with scikit-learn, and the column that holds each one's classes.
EXAMPLES = {"iris": "species", "wine": "cultivar", "breast_cancer": "diagnosis", "digits": "digit"}


def load_example(name: str) -> "pd.DataFrame":
    """One of the real data sets that come with scikit-learn, whose docs credit their makers.

    Parameters
    ----------
    name : {"iris", "wine", "breast_cancer", "digits"}

    Returns
    -------
    DataFrame
        The measurements, and last the known classes, in the column `EXAMPLES[name]`.
    """
    from sklearn import datasets  # Here, because `softclust --help` lists the names.

    bunch = getattr(datasets, f"load_{check_choice('example', name, EXAMPLES)}")(as_frame=True)
    frame: pd.DataFrame = bunch.data
    return frame.assign(**{EXAMPLES[name]: bunch.target_names[bunch.target]})
